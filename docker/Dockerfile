# From the top of the checkout: docker build -f docker/Dockerfile -t morpho .
ARG BUILD_IMAGE=rust:1.95.0-slim-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
# No target-cpu is set, and blst is built `portable`, so the binary runs on any CPU of its kind.
RUN cargo install --locked --path sim --root /out \
    && strip /out/bin/morpho \
    && rm -rf target
RUN mkdir -p /out/share/morpho \
    && cp -R configs topologies reports/reference LICENSE-* /out/share/morpho/ \
    && chmod -R a+rX /out

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="Morpho" \
    org.opencontainers.image.description="A network-coding simulator with signed packet forwarding" \
    org.opencontainers.image.licenses="MIT OR Apache-2.0"
COPY --from=build /out/bin/morpho /usr/local/bin/
COPY --from=build /out/share/morpho /usr/local/share/morpho
RUN install -d -o 1000 -g 1000 /work
USER 1000:1000
WORKDIR /work
ENTRYPOINT ["morpho"]
CMD ["--help"]
