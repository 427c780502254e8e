//! Prints this machine's CPU profile, as `morpho calibrate` would write it.

fn main() {
    print!("{}", morpho_curve::calibrate(|_, _| ()).to_text());
}
