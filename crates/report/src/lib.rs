//! Tables, SVG and HTML from saved Morpho results.
