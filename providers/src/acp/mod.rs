//! Grok and any other agent that speaks ACP.

pub async fn sessions(
    _: &crate::Program,
    _: &crate::records::Scope,
) -> tandem_protocol::Outcome<Vec<tandem_protocol::RecordedSession>> {
    Ok(Vec::new())
}
pub fn glance(_: &crate::records::Conversation) -> crate::records::Glance {
    Default::default()
}
pub async fn rename(_: &crate::records::Conversation, _: &str) -> tandem_protocol::Outcome<()> {
    Ok(())
}
pub async fn fork(_: &crate::records::Conversation) -> tandem_protocol::Outcome<String> {
    todo!()
}
pub fn needs_restart(_: &tandem_protocol::Profile, _: &tandem_protocol::Profile) -> bool {
    true
}
pub fn folder_programs(_: tandem_protocol::Provider, _: &std::path::Path) -> Vec<String> {
    Vec::new()
}
pub async fn history(
    c: &crate::records::Conversation,
    _: Option<serde_json::Value>,
    _: usize,
) -> tandem_protocol::Outcome<crate::records::History> {
    Ok(crate::records::History { items: Vec::new(), ..Default::default() })
}
pub async fn account(p: &crate::Program) -> tandem_protocol::Outcome<tandem_protocol::Account> {
    Ok(tandem_protocol::Account::new(
        p.provider,
        if false { tandem_protocol::AccountState::Ready } else { tandem_protocol::AccountState::SignedOut },
    ))
}
pub fn dialect(l: &crate::Launch) -> Box<dyn crate::dialect::Dialect> {
    todo!()
}
