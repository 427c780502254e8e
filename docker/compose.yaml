# From the top of the checkout, which is the working directory inside too:
#   docker compose -f docker/compose.yaml run --rm morpho run configs/pollution.toml
#   docker compose -f docker/compose.yaml run --rm reference
# Files are written as user 1000. If you are another, set MORPHO_USER="$(id -u):$(id -g)".

x-morpho: &morpho
  image: ${MORPHO_IMAGE:-morpho}
  build:
    context: ..
    dockerfile: docker/Dockerfile
  user: ${MORPHO_USER:-1000:1000}
  volumes: ["${MORPHO_FOLDER:-..}:/work"]
  network_mode: none
  cap_drop: [ALL]
  init: true

services:
  morpho:
    <<: *morpho
  reference:
    <<: *morpho
    entrypoint: [sh, /usr/local/share/morpho/reference/regenerate.sh, morpho]
    command: [reports/reference]
