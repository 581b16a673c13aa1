//! What a user can name as a store or an input.

use std::path::PathBuf;

use url::Url;

use crate::cloud::Cloud;
use crate::{StoreError, redact};

pub(crate) enum Location {
    Path(PathBuf),
    Bucket(Cloud, Url),
    Web(Url),
}

impl Location {
    pub(crate) fn parse(text: &str) -> Result<Self, StoreError> {
        let unusable = |why: &str| StoreError::unusable(redact::url(text), why);
        if text.is_empty() {
            return Err(StoreError::unusable("an empty location", "name a folder or a URL"));
        }
        if !text.contains("://") {
            return Ok(Self::Path(text.into()));
        }
        let url = Url::parse(text).map_err(|error| unusable(&error.to_string()))?;
        let extras = url.query().or(url.fragment()).is_some() || url.authority().contains('@');
        let cloud = match url.scheme() {
            "http" | "https" => return Ok(Self::Web(url)),
            _ if extras => {
                return Err(unusable(
                    "a store's URL takes no user, password or query; credentials come from the \
                     cloud's usual variables",
                ));
            }
            "file" => {
                let path = url.to_file_path().map(Self::Path);
                return path
                    .map_err(|()| unusable("write an absolute path, as in file:///tmp/store"));
            }
            "s3" => Cloud::Amazon,
            "gs" => Cloud::Google,
            "az" => Cloud::Azure,
            _ => return Err(unusable(STORES)),
        };
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        if url.authority().is_empty() || !url.authority().bytes().all(plain) {
            return Err(unusable("a bucket's name must follow the scheme"));
        }
        Ok(Self::Bucket(cloud, url))
    }
}

pub(crate) const STORES: &str = "a store is a folder, or a file://, s3://, gs:// or az:// URL";
