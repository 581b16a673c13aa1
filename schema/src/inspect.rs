//! Any document as JSON, for people.

use serde::Serialize;
use serde_json::json;

use crate::{
    Bundle, Document, DocumentError, Evidence, FORMAT, Kind, Manifest, Notes, Partial, Plan, Report,
};

/// Checks a document of any kind, and renders it as indented JSON.
pub fn inspect(bytes: &[u8]) -> Result<String, DocumentError> {
    let kind = Kind::of(bytes)?;
    Ok(match kind {
        Kind::Manifest => render(kind, Manifest::decode(bytes)?),
        Kind::Plan => render(kind, Plan::decode(bytes)?),
        Kind::Notes => render(kind, Notes::decode(bytes)?),
        Kind::Evidence => render(kind, Evidence::decode(bytes)?),
        Kind::Bundle => render(kind, Bundle::decode(bytes)?),
        Kind::Report => render(kind, Report::decode(bytes)?),
        Kind::Partial => {
            let mut partial = Partial::decode(bytes)?;
            let manifest = partial.manifest.take().as_deref().map(Manifest::decode).transpose()?;
            let mut content = json!(partial);
            content["manifest"] = json!(manifest);
            render(kind, content)
        }
    })
}

fn render(kind: Kind, content: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Inspected<T> {
        kind: String,
        format: u32,
        content: T,
    }
    serde_json::to_string_pretty(&Inspected { kind: kind.to_string(), format: FORMAT, content })
        .expect("documents have only text keys")
}
