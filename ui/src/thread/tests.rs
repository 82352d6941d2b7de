use super::*;

fn answer(id: &str, text: &str) -> Item {
    Item::new(id, Body::Assistant { text: text.into() })
}

fn thread_of(items: Vec<Item>) -> Thread {
    let mut thread = Thread::new(AgentId::random(), None);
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
fn a_late_or_double_click_does_not_answer_the_next_request() {
    let plan = |id| Item::new(id, Body::Plan { text: "Do it.".into() });
    let mut thread = thread_of(vec![plan("first"), plan("second")]);
    let approve = Input::Decide(tandem_protocol::Decision::Allow);
    let late = thread.input(approve.clone()).unwrap();
    let _ = thread.apply([ThreadChange::Remove("first".into())]);
    assert!(matches!(thread.update(late, &Hub::Connecting), Action::Run(_)));
    assert!(matches!(thread.update(thread.input(approve.clone()).unwrap(), &Hub::Connecting), Action::Intent(_)));
    let _ = thread.apply([ThreadChange::Remove("second".into()), ThreadChange::Push(plan("third"))]);
    thread.responded = thread.responded.map(|then| then + 100 * REBOUND);
    assert!(matches!(thread.update(thread.input(approve).unwrap(), &Hub::Connecting), Action::Run(_)));
}

#[test]
fn an_answer_under_way_is_taken_up_again_by_its_own_request_only() {
    let plan = |id| Item::new(id, Body::Plan { text: "Do it.".into() });
    for (open, revises) in [("first", true), ("second", false)] {
        let mut thread = thread_of(vec![plan("first")]);
        thread.update(thread.input(Input::Words("Add tests".into())).unwrap(), &Hub::Connecting);
        // The first visit ends before the thread has loaded.
        for _ in 0..2 {
            let (agent, begun) = thread.leave().unwrap();
            thread = Thread::new(agent, Some(begun));
        }
        let _ = thread.apply([ThreadChange::Reset(Page { items: vec![plan(open)], has_earlier: false })]);
        let action = thread.update(thread.input(Input::Submit).unwrap(), &Hub::Connecting);
        assert_eq!(matches!(action, Action::Intent(_)), revises);
    }
}
