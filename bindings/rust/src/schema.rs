//! The JSON Schemas of the settings, the requests and the results.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use touchstone_core::client::Config;
use touchstone_pipeline::answers::Answers;

use crate::{Error, Result, calls};

type Generator = fn() -> Schema;

const SCHEMAS: [(&str, Generator); 17] = [
    ("config", read::<Config>),
    ("plan", read::<crate::Plan>),
    ("score", written::<crate::Scorecard>),
    ("signals", written::<crate::Signals>),
    ("report", written::<crate::Report>),
    ("commit", written::<crate::Committed>),
    ("verify", written::<crate::Verification>),
    ("waive", written::<crate::Waived>),
    ("metrics", written::<crate::Metrics>),
    ("init", written::<crate::Initialized>),
    ("runs", written::<crate::Runs>),
    ("doctor", written::<crate::Diagnosis>),
    ("requests", read::<calls::Requests>),
    ("responses", written::<calls::Responses>),
    ("pipeline-requests", read::<calls::PipelineRequests>),
    ("pipeline-responses", written::<calls::PipelineResponses>),
    ("answers", read::<Answers>),
];

fn read<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>()
}

fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<T>()
}

pub fn schema_names() -> impl Iterator<Item = &'static str> {
    SCHEMAS.iter().map(|(name, _)| *name)
}

/// The JSON Schema of a settings file or of a command's output.
pub fn schema(name: &str) -> Result<serde_json::Value> {
    let found = SCHEMAS.iter().find(|(known, _)| *known == name).map(|(_, generate)| generate().to_value());
    let names = || schema_names().collect::<Vec<_>>().join(", ");
    found.ok_or_else(|| Error::setup(format!("there is no schema `{name}`"), format!("Use one of: {}.", names())))
}
