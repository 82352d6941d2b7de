use super::*;

fn answer(id: &str, text: &str) -> Item {
    Item::new(id, Body::Assistant { text: text.into() })
}

fn thread_of(items: Vec<Item>) -> Thread {
    let mut thread = Thread::new(AgentId::random());
    let _ = thread.apply([ThreadChange::Reset(Page { items, has_earlier: false })]);
    thread
}

fn parsed(thread: &Thread) -> usize {
    thread.displays.values().map(|display| display.document.source_len()).sum()
}

#[test]
fn a_growing_thread_lays_out_a_bounded_number_of_items() {
    let mut thread = thread_of(Vec::new());
    for index in 0..2000 {
        let _ = thread.apply([ThreadChange::Push(answer(&index.to_string(), "Done."))]);
        assert!(thread.page.items.len() - thread.first_shown <= 2 * STRETCH_BYTES.div_ceil(ITEM_BYTES));
    }
    let before = thread.first_shown;
    thread.update(Message::ShowEarlier, &Hub::Connecting);
    assert!(thread.first_shown < before);
}

#[test]
fn a_huge_answer_is_shown_a_portion_at_a_time_and_copied_whole() {
    let mut thread = thread_of(vec![answer("a", "")]);
    let _ = thread.apply([ThreadChange::Append("a".into(), "é ".repeat(400_000))]);
    assert_eq!(parsed(&thread), PORTION_BYTES);
    thread.update(Message::ShowMore("a".into()), &Hub::Connecting);
    assert_eq!(parsed(&thread), 2 * PORTION_BYTES);
    assert_eq!(thread.last_answer().unwrap().len(), 1_200_000);
}

#[test]
fn a_replaced_answer_is_parsed_afresh() {
    let mut thread = thread_of(vec![answer("a", "a long first draft")]);
    let _ = thread.apply([ThreadChange::Replace(answer("a", "short"))]);
    assert_eq!(parsed(&thread), "short".len());
}

#[test]
fn always_is_only_offered_where_the_provider_offers_it() {
    let request = PermissionRequest { action: "run a command".into(), detail: "ls".into(), reason: None, always: None };
    let thread = thread_of(vec![Item::new("p", Body::Permission(request))]);
    assert!(thread.answer(Decision::Always).is_none());
    assert!(matches!(thread.answer(Decision::Deny), Some(Message::Answer(id, Decision::Deny)) if id.0 == "p"));
}
