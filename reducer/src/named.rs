//! A document with the names of the files that held it, for messages.

use mutare_schema::FieldError;

use crate::Fault;

pub(crate) struct Named<D> {
    /// Sorted, and never empty.
    pub(crate) names: Vec<String>,
    pub(crate) document: D,
}

impl<D> Named<D> {
    pub(crate) fn name(&self) -> String {
        self.names[0].clone()
    }

    pub(crate) fn fault(&self, check: impl FnOnce(&D) -> Result<(), FieldError>) -> Option<Fault> {
        check(&self.document).err().map(|why| Fault { file: self.name(), why: why.into() })
    }
}
