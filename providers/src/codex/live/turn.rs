//! Starting, steering, stopping and ending a turn.

use serde_json::{Value, json};
use tandem_protocol::{Body, Item, ItemId, Problem};

use super::commands::{self, Meaning};
use super::{Codex, Purpose, goal};
use crate::dialect::Output;
use crate::{Event, Failure, Picture, Prompt, TurnEnd};

#[derive(Default)]
pub struct Turn {
    /// Unknown until Codex has started it.
    pub id: Option<String>,
    /// A slash command's turn cannot be steered, and its prompt is not echoed.
    pub is_command: bool,
    /// Codex began it by itself.
    pub unasked: bool,
    /// To be set once the turn runs: before, Codex would start one of its own for it.
    goal: Option<Value>,
    pub stopping: bool,
    /// Text that has begun and not ended.
    pub streaming: Vec<ItemId>,
    pub plan: Option<String>,
    pub size_before_compaction: Option<u64>,
    /// Why it failed, where Codex will report it as completed.
    pub problem: Option<Problem>,
}

impl Codex {
    pub(super) fn send_held(&mut self, out: &mut Output) {
        while self.thread.is_some()
            && let Some(next) = self.held.front()
        {
            let meaning = commands::read(next, &self.saved_prompts);
            let can_join = matches!(meaning, Meaning::Say(_) | Meaning::Pursue(..) | Meaning::Report(..));
            let steered = self.turn.as_ref().filter(|turn| can_join && !turn.is_command && !turn.stopping);
            let steered = steered.and_then(|turn| turn.id.clone());
            let Some(prompt) = self.held.pop_front_if(|_| self.turn.is_none() || steered.is_some()) else { return };
            self.unread.push(prompt.id.clone());
            match (steered, meaning) {
                (Some(turn), Meaning::Say(text)) => self.steer(&turn, prompt, &text, out),
                (Some(turn), Meaning::Pursue(text, goal)) => {
                    self.steer(&turn, prompt, &text, out);
                    self.call_thread(Purpose::Aside(goal::report), goal::SET, goal, out);
                }
                (Some(_), Meaning::Report(method, params, report)) => {
                    out.events.extend(self.unread.pop().map(Event::Handled));
                    self.call_thread(Purpose::Aside(report), method, params, out);
                }
                (_, meaning) => self.start(&prompt, meaning, out),
            }
        }
    }

    fn steer(&mut self, turn: &str, prompt: Prompt, text: &str, out: &mut Output) {
        let params = message(json!({"expectedTurnId": turn}), &prompt, text);
        self.call_thread(Purpose::Steer(prompt.id), "turn/steer", params, out);
    }

    fn start(&mut self, prompt: &Prompt, meaning: Meaning, out: &mut Output) {
        self.turn = Some(Turn { is_command: !matches!(meaning, Meaning::Say(_)), ..Turn::default() });
        match meaning {
            Meaning::Say(text) => {
                let mut params = message(self.settings.changes_for_turn(), prompt, &text);
                params["additionalContext"] = self.settings.context();
                self.call_thread(Purpose::Turn, "turn/start", params, out);
            }
            Meaning::Plan(task) => {
                self.settings.profile.plan = true;
                out.events.push(Event::Planning(true));
                match task.is_empty() && prompt.images.is_empty() {
                    true => self.end_with_note("Plan mode is on.", out),
                    false => self.start(prompt, Meaning::Say(task), out),
                }
            }
            Meaning::Pursue(text, goal) => {
                self.start(prompt, Meaning::Say(text), out);
                self.turn.get_or_insert_default().goal = Some(goal);
            }
            Meaning::Run(method, params) => {
                self.update_settings(out);
                self.call_thread(Purpose::Turn, method, params, out);
            }
            Meaning::Report(method, params, report) => self.call_thread(Purpose::Report(report), method, params, out),
            Meaning::New => {
                self.end_background(out);
                self.call_thread(Purpose::Tell, "thread/unsubscribe", json!({}), out);
                (self.thread, self.recorded, self.size) = (None, false, None);
                self.open_thread(out);
            }
            Meaning::Refuse(problem) => self.end_here(None, TurnEnd::Failed(Failure::Other, problem), out),
        }
    }

    pub(super) fn on_turn_started(&mut self, id: &str, out: &mut Output) {
        let turn = self.turn.get_or_insert_with(|| Turn { unasked: true, ..Turn::default() });
        turn.id = Some(id.to_owned());
        let (stopping, goal) = (turn.stopping, turn.goal.take());
        self.recorded = true;
        out.events.push(Event::TurnStarted);
        self.acknowledge_command(out);
        if stopping {
            self.call_thread(Purpose::Tell, "turn/interrupt", json!({"turnId": id}), out);
        } else if let Some(goal) = goal {
            self.call_thread(Purpose::Aside(goal::report), goal::SET, goal, out);
        }
    }

    /// Comes ahead of all that a command puts in the thread.
    pub(super) fn acknowledge_command(&mut self, out: &mut Output) {
        if self.turn.as_ref().is_some_and(|turn| turn.is_command) {
            out.events.extend(self.unread.drain(..).map(Event::Handled));
        }
    }

    pub(super) fn stop(&mut self, out: &mut Output) {
        out.events.extend(self.held.drain(..).map(|prompt| Event::Unread(prompt.id)));
        self.requests.withdraw_questions(out);
        self.pause_goal(out);
        let Some(turn) = &mut self.turn else { return self.end_background(out) };
        if let (false, Some(id)) = (std::mem::replace(&mut turn.stopping, true), turn.id.clone()) {
            self.call_thread(Purpose::Tell, "turn/interrupt", json!({"turnId": id}), out);
        }
    }

    fn pause_goal(&mut self, out: &mut Output) {
        if std::mem::take(&mut self.background.goal) {
            self.call_thread(Purpose::Aside(goal::report), goal::SET, goal::pause(), out);
        }
    }

    /// An interrupt leaves the turn's commands and subagents running, and its goal active.
    fn end_background(&mut self, out: &mut Output) {
        self.pause_goal(out);
        for (method, params) in self.background.end_all() {
            self.call(Purpose::Tell, method, params, out);
        }
        if self.thread.is_some() {
            self.call_thread(Purpose::Tell, "thread/backgroundTerminals/clean", json!({}), out);
        }
    }

    pub(super) fn take_unread(&mut self, id: &ItemId) -> Option<ItemId> {
        self.unread.iter().position(|unread| unread == id).map(|at| self.unread.remove(at))
    }

    /// Codex may have begun a turn of its own meanwhile, which then takes the note.
    pub(super) fn end_with_note(&mut self, note: &str, out: &mut Output) {
        match self.turn.as_mut().filter(|turn| turn.id.is_some()) {
            Some(turn) => {
                turn.is_command = false;
                out.events.push(Event::Item(Item::note(note)));
            }
            None => self.end_here(Some(Item::note(note)), TurnEnd::Completed, out),
        }
    }

    /// The whole of a turn that Codex has no part in.
    pub(super) fn end_here(&mut self, note: Option<Item>, end: TurnEnd, out: &mut Output) {
        out.events.push(Event::TurnStarted);
        self.acknowledge_command(out);
        out.events.extend(note.map(Event::Item));
        self.end_turn(end, out);
    }

    pub(super) fn end_turn(&mut self, end: TurnEnd, out: &mut Output) {
        let Some(turn) = self.turn.take() else { return };
        if turn.stopping {
            self.end_background(out);
        }
        if turn.is_command || end != TurnEnd::Completed {
            self.settings.in_force = Value::Null;
        }
        // Codex itself asks for no approval: the plan is carried out by the next message.
        if let Some(text) = turn.plan.filter(|_| end == TurnEnd::Completed && !turn.stopping) {
            out.events.push(Event::Asked { request: Item::new(ItemId::random(), Body::Plan { text }), waits: false });
        }
        out.events.extend(self.background.change(false));
        out.events.push(Event::TurnEnded(turn.problem.map_or(end, |problem| TurnEnd::Failed(Failure::Other, problem))));
        let held = self.held.drain(..).map(|prompt| prompt.id);
        out.events.extend(self.unread.drain(..).chain(held).map(Event::Unread));
    }
}

/// Adds a prompt to the parameters of a call. `text` is what it stands for.
fn message(mut params: Value, prompt: &Prompt, text: &str) -> Value {
    let mut words = json!({"type": "text", "text": text});
    if text != prompt.for_model() {
        words["text_elements"] = json!([{"byteRange": {"start": 0, "end": text.len()}, "placeholder": prompt.text}]);
    }
    let image = |Picture { media_type, base64, .. }: &Picture| json!({"type": "image", "url": format!("data:{media_type};base64,{base64}")});
    params["input"] = prompt.images.iter().map(image).chain((!text.is_empty()).then_some(words)).collect();
    params["clientUserMessageId"] = json!(prompt.id);
    params
}
