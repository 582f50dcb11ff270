//! The versioned report: evidence, findings and their renderings.
