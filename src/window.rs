use tandem_protocol::client::{Client, hub_runs};
use tandem_protocol::wire::Role;
use tandem_protocol::{Command, Home, HubCommand, Outcome, Reply};

/// Opens the window, or brings forward the one that is open.
pub fn open(home: Home) -> Outcome<()> {
    if hub_runs(&home) && crate::block_on(raise(&home))? == Reply::Raised(true) {
        return Ok(());
    }
    tandem_ui::run(home)
}

async fn raise(home: &Home) -> Outcome<Reply> {
    let (client, _) = Client::connect(home, Role::Script).await?;
    client.call(Command::Hub(HubCommand::RaiseWindow)).await
}
