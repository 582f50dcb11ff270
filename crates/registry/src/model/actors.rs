//! Those who act without an account. No reviewer can take their names.

pub const MAINTAINER: &str = "maintainer";
pub const OPERATOR: &str = "operator";
pub const REGISTRY: &str = "registry";
