//! Replies for programs.

use serde_json::{Value, json};
use tandem_protocol::{Item, Reply};

pub fn of(reply: &Reply) -> Value {
    match reply {
        Reply::Done | Reply::Raised(_) | Reply::Image(_) => json!({}),
        Reply::Status(status) => json!(status),
        Reply::Checks(checks) => json!(checks),
        Reply::Accounts(accounts) | Reply::Usage(accounts) => json!(accounts),
        Reply::Offered(models) => json!(models),
        Reply::Released(command) => json!({"command": command}),
        Reply::Sessions(listing) => json!(listing.sessions),
        Reply::Draft(draft) => json!(draft),
        Reply::Folder(folder) => json!(folder),
        Reply::Folders(folders) => json!(folders),
        Reply::Agent(agent) | Reply::Shown(agent) => json!(agent),
        Reply::Agents(agents) => json!(agents),
        Reply::Sent(receipt) => json!(receipt),
        Reply::Waited(waited) => json!(waited),
        Reply::Page(page) | Reply::Queue(page) => page.items.iter().map(item).collect(),
        Reply::Transcripts(transcripts) => json!(transcripts),
        Reply::Models(models) => json!(models),
        Reply::Settings(settings) => settings.clone(),
    }
}

/// Every role gets a `text`, beside its own fields.
pub fn item(item: &Item) -> Value {
    let mut fields = json!(item);
    fields["text"] = item.text().into();
    fields
}
