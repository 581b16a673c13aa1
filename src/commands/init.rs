//! `mutare init`.

use std::fs::File;
use std::io::{ErrorKind, Write};

use camino::Utf8PathBuf;
use mutare_checkout::{CheckoutError, DetectedProject};
use mutare_schema::{BuildOptions, Exit, printable_inline};

use crate::config::{CarriedOver, Config, FILE_NAME, template};
use crate::error::CliError;
use crate::options::path;
use crate::{LANGUAGES, output, signals};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project, or any folder in it
    #[arg(default_value = ".", value_parser = path)]
    dir: Utf8PathBuf,
}

pub(super) fn init(Arguments { dir }: &Arguments) -> Result<Exit, CliError> {
    let root = match DetectedProject::find(
        LANGUAGES,
        dir,
        &BuildOptions::new(),
        &signals::supervisor()?,
    ) {
        Ok(detected) => detected.root().to_owned(),
        Err(CheckoutError::NoProject { .. }) if dir.join(FILE_NAME).exists() => dir.clone(),
        Err(CheckoutError::NoProject { .. }) => Config::nearest(dir, None)?.0,
        Err(error) => return Err(error.into()),
    };
    let CarriedOver { settings, left } = CarriedOver::read(&root)?.unwrap_or_default();
    let mut text = template(&settings);
    if !left.is_empty() {
        text += &format!("\n# Not carried over from {}:\n", CarriedOver::PATH);
        text.extend(left.iter().map(|line| format!("#   {}\n", printable_inline(line))));
    }

    let path = root.join(FILE_NAME);
    match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            return Err(CliError::Usage(format!("{path} exists already, and is left as it is")));
        }
        written => written.map_err(CliError::io("write", &path))?,
    }
    output::print(|stdout| {
        writeln!(stdout, "wrote {}", printable_inline(path.as_str()))?;
        if !settings.is_empty() {
            let keys = Vec::from_iter(settings.into_keys()).join(", ");
            writeln!(stdout, "set from {}: {keys}", CarriedOver::PATH)?;
        }
        left.iter()
            .try_for_each(|it| writeln!(stdout, "not carried over: {}", printable_inline(it)))
    })?;
    Ok(Exit::Success)
}
