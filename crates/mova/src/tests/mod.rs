mod arithmetic;
mod exchange;

use dashu_int::UBig;
use morpho_coding::Stream;

fn big(number: u64) -> UBig {
    UBig::from(number)
}

fn stream(purpose: &str) -> Stream {
    Stream::new(1, purpose, 0)
}
