//! The published JSON Schema of a report.

use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::Report;

/// Describes reports as they are written: a field that is always present is required.
pub fn json_schema() -> Value {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.into_root_schema_for::<Report>().to_value()
}
