//! Shows model downloads on standard error while a command waits for them.

use std::collections::HashMap;

use bytesize::ByteSize;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use tandem_protocol::client::Updates;
use tandem_protocol::{Change, Model, ModelState, Update};

const TEMPLATE: &str = "{prefix:10} {bar:30.cyan/dim} {decimal_bytes:>9} of {decimal_total_bytes} {msg}";

pub async fn during<T>(command: impl Future<Output = T>, mut updates: Updates) -> T {
    let mut bars = Bars::default();
    let show = async {
        while let Some(update) = updates.recv().await {
            if let Update::Changed(Change::Models(models)) = update {
                models.iter().for_each(|model| bars.show(model));
            }
        }
        std::future::pending().await
    };
    tokio::select! { outcome = command => outcome, never = show => never }
}

#[derive(Default)]
struct Bars {
    all: MultiProgress,
    by_model: HashMap<String, ProgressBar>,
}

impl Bars {
    fn show(&mut self, model: &Model) {
        if matches!(model.state, ModelState::Missing | ModelState::Ready) {
            return self.by_model.remove(&model.name).iter().for_each(ProgressBar::finish_and_clear);
        }
        let bar = self.by_model.entry(model.name.clone()).or_insert_with(|| {
            // A line of its own, because the bars are not drawn when standard error is not a terminal.
            let size = ByteSize(model.download_bytes).display().si();
            self.all.suspend(|| eprintln!("Fetching the speech model \"{}\": {size} to download.", model.name));
            let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid").progress_chars("━╸─");
            self.all.add(ProgressBar::new(model.download_bytes).with_style(style).with_prefix(model.name.clone()))
        });
        bar.set_position(model.downloaded_bytes());
        bar.set_message(if model.state == ModelState::Converting { "converting" } else { "" });
    }
}
