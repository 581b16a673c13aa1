mod coverage;
mod documents;
mod features;
mod fields;
mod golden;
mod limits;
mod policy;
mod values;
