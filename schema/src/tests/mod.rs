mod coverage;
mod documents;
mod fields;
mod golden;
mod values;
