//! Which sessions pass the filters, which is current, and which few rows are in sight and so laid out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use iced::Task;
use iced::widget::operation::{AbsoluteOffset, scroll_to};
use iced::widget::scrollable::Viewport;
use tandem_protocol::{AgentId, Provider, RecordedSession};

use crate::session::ROW_HEIGHT;

pub const LIST: &str = "sessions";
/// More than the sheet ever has room for.
const LAID_OUT: usize = 18;
const SPARE_ABOVE: usize = 3;

#[derive(Default)]
pub struct List {
    all: Vec<RecordedSession>,
    /// The agents' names, by which their sessions are found too.
    pub names: HashMap<AgentId, String>,
    pub search: String,
    pub only: Option<Provider>,
    /// Indices into `all`, of those that the search finds.
    found: Vec<usize>,
    /// Of those, the ones that the provider filter leaves.
    rows: Vec<usize>,
    pub cursor: usize,
    ticked: HashSet<String>,
    offset: f32,
    /// Unknown until the rows first overflow.
    height: Option<f32>,
}

impl List {
    /// The current session stays current, if it is still there.
    pub fn fill<M>(&mut self, sessions: Vec<RecordedSession>) -> Task<M> {
        let current = self.current().map(|session| session.id.clone());
        self.all = sessions;
        self.filter();
        self.go_to(self.rows.iter().position(|at| Some(&self.all[*at].id) == current.as_ref()).unwrap_or(0))
    }

    pub fn narrow<M>(&mut self, search: String, only: Option<Provider>) -> Task<M> {
        (self.search, self.only) = (search, only);
        self.filter();
        self.go_to(0)
    }

    fn filter(&mut self) {
        self.found = (0..self.all.len()).filter(|at| self.finds(&self.all[*at])).collect();
        let passes = |at: &usize| self.only.is_none_or(|only| self.all[*at].provider == only);
        self.rows = self.found.iter().copied().filter(passes).collect();
    }

    fn finds(&self, session: &RecordedSession) -> bool {
        let Some(name) = session.agent.as_ref().and_then(|agent| self.names.get(agent)) else {
            return session.matches(&self.search);
        };
        let name = name.to_lowercase();
        self.search.split_whitespace().all(|word| name.contains(&word.to_lowercase()) || session.matches(word))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn total(&self) -> usize {
        self.all.len()
    }

    pub fn has(&self, provider: Provider) -> bool {
        self.all.iter().any(|session| session.provider == provider)
    }

    /// How many the search finds, of one provider or of all.
    pub fn count(&self, only: Option<Provider>) -> usize {
        self.found.iter().filter(|at| only.is_none_or(|only| self.all[**at].provider == only)).count()
    }

    pub fn get(&self, row: usize) -> Option<&RecordedSession> {
        self.rows.get(row).map(|at| &self.all[*at])
    }

    pub fn current(&self) -> Option<&RecordedSession> {
        self.get(self.cursor)
    }

    pub fn is_ticked(&self, session: &RecordedSession) -> bool {
        session.agent.is_none() && self.ticked.contains(&session.id)
    }

    /// A tick counts only while the filters let its session show.
    pub fn ticked(&self) -> impl Iterator<Item = &RecordedSession> {
        self.rows.iter().map(|at| &self.all[*at]).filter(|session| self.is_ticked(session))
    }

    pub fn tick<M>(&mut self, row: usize) -> Task<M> {
        if let Some(id) = self.get(row).map(|session| session.id.clone())
            && !self.ticked.remove(&id)
        {
            self.ticked.insert(id);
        }
        self.go_to(row)
    }

    pub fn step<M>(&mut self, rows: isize, ticking: bool) -> Task<M> {
        if ticking {
            let _ = self.tick::<M>(self.cursor);
        }
        self.go_to(self.cursor.saturating_add_signed(rows))
    }

    pub fn go_to<M>(&mut self, row: usize) -> Task<M> {
        self.cursor = row.min(self.len().saturating_sub(1));
        let top = self.cursor as f32 * ROW_HEIGHT;
        self.offset = self.height.map_or(top, |height| self.offset.max(top + ROW_HEIGHT - height)).min(top);
        scroll_to(LIST, AbsoluteOffset { x: 0.0, y: self.offset })
    }

    pub fn scrolled<M>(&mut self, viewport: Viewport) -> Task<M> {
        (self.offset, self.height) = (viewport.absolute_offset().y, Some(viewport.bounds().height));
        Task::none()
    }

    pub fn rows_in_sight(&self) -> isize {
        self.height.map_or(LAID_OUT as isize, |height| (height / ROW_HEIGHT) as isize).max(1)
    }

    pub fn laid_out(&self) -> Range<usize> {
        let first = ((self.offset / ROW_HEIGHT) as usize).saturating_sub(SPARE_ABOVE);
        let first = first.min(self.len().saturating_sub(LAID_OUT));
        first..self.len().min(first + LAID_OUT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_of(count: usize) -> List {
        let session = |number: usize| RecordedSession {
            id: format!("id-{number}"),
            provider: Provider::BUILT_IN[number % 2],
            title: format!("Task {number}."),
            first_prompt: None,
            folder: "/project".into(),
            branch: None,
            bytes: None,
            updated: jiff::Timestamp::UNIX_EPOCH,
            elsewhere: false,
            agent: None,
        };
        let mut list = List { height: Some(400.0), ..List::default() };
        let _ = list.fill::<()>((0..count).map(session).collect());
        list
    }

    #[test]
    fn only_a_few_rows_round_the_current_one_are_laid_out() {
        let mut list = list_of(2000);
        for rows in [1, 30, 5000, -7, -900, -5000] {
            let _ = list.step::<()>(rows, false);
            assert!(list.laid_out().contains(&list.cursor) && list.laid_out().len() == LAID_OUT);
        }
    }

    #[test]
    fn counts_and_ticks_follow_the_filters() {
        let mut list = list_of(100);
        let _ = list.step::<()>(1, true);
        let _ = list.narrow::<()>("task 7.".into(), Some(Provider::Codex));
        assert_eq!([None, Some(Provider::Claude)].map(|only| list.count(only)), [10, 0]);
        let _ = list.tick::<()>(1);
        let ticked = |list: &List| list.ticked().map(|session| session.id.clone()).collect::<Vec<_>>();
        assert_eq!(ticked(&list), ["id-17"]);
        let _ = list.narrow::<()>(String::new(), None);
        assert_eq!(ticked(&list), ["id-0", "id-17"]);
    }

    #[test]
    fn a_session_is_found_by_the_name_of_its_agent() {
        let (mut list, agent) = (list_of(3), AgentId::random());
        list.all[1].agent = Some(agent.clone());
        list.names.insert(agent, "Émile".into());
        let _ = list.narrow::<()>("task éMI".into(), None);
        assert_eq!(list.rows, [1]);
    }
}
