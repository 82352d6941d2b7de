//! One agent's draft, and keeping the hub's copy of it up to date. It takes answers and says what to send.

use std::collections::VecDeque;
use std::mem::take;
use std::path::PathBuf;

use tandem_protocol::{Draft as Stored, Outcome};

use super::{Change, Text};

#[derive(Default)]
pub struct Draft {
    pub text: Text,
    /// The hub's own copies.
    images: Vec<PathBuf>,
    /// The person's files. They go to the hub one at a time, so that a refusal costs only the file at fault.
    attaching: VecDeque<PathBuf>,
    /// What the hub had has been read. Saving any sooner would overwrite it.
    loaded: bool,
    unsaved: bool,
    saving: Option<Saving>,
}

struct Saving {
    attached: Option<PathBuf>,
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.shown_images().next().is_none()
    }

    pub fn stored_images(&self) -> &[PathBuf] {
        &self.images
    }

    pub fn shown_images(&self) -> impl Iterator<Item = &PathBuf> {
        self.images.iter().chain(&self.attaching)
    }

    pub fn edit(&mut self, change: Change) -> Outcome<()> {
        self.unsaved |= change.is_edit();
        self.text.change(change)
    }

    pub fn attach(&mut self, files: Vec<PathBuf>) {
        self.attaching.extend(files);
    }

    pub fn detach(&mut self, image: &PathBuf) {
        self.images.retain(|other| other != image);
        self.attaching.retain(|other| other != image);
        self.unsaved = true;
    }

    /// Empties it, and returns what there was to send.
    pub fn submit(&mut self) -> Option<Stored> {
        self.unsaved |= !self.is_empty();
        let text = take(&mut self.text).whole().trim_end().to_owned();
        let images: Vec<_> = take(&mut self.images).into_iter().chain(take(&mut self.attaching)).collect();
        (!text.is_empty() || !images.is_empty()).then_some(Stored { text, images })
    }

    /// Puts a refused message back, ahead of anything typed since.
    pub fn restore(&mut self, message: Stored) {
        self.text.prepend(&message.text);
        self.attach(message.images);
        self.unsaved = true;
    }

    /// Takes in what the hub has, which another client may have changed.
    pub fn load(&mut self, stored: Stored) {
        if self.loaded {
            if self.unsaved || self.saving.is_some() || stored == self.stored(None) {
                return;
            }
            self.text = Text::default();
        }
        self.text.prepend(&stored.text);
        (self.images, self.loaded) = (stored.images, true);
    }

    /// What to save now. Its answer goes to [`Self::saved`].
    pub fn save(&mut self) -> Option<Stored> {
        if !self.loaded || self.saving.is_some() || (!self.unsaved && self.attaching.is_empty()) {
            return None;
        }
        let attached = self.attaching.front().cloned();
        let stored = self.stored(attached.as_ref());
        (self.unsaved, self.saving) = (false, Some(Saving { attached }));
        Some(stored)
    }

    /// What to save when no answer can be waited for.
    pub fn last_save(&self) -> Option<Stored> {
        (self.loaded && (self.unsaved || self.attaching.len() > 1)).then(|| self.stored(&self.attaching))
    }

    /// `copies` is `None` if the save failed. Returns whether to save again at once.
    pub fn saved(&mut self, copies: Option<Vec<PathBuf>>) -> bool {
        let attached = self.saving.take().and_then(|saving| saving.attached);
        let still_wanted = self.attaching.pop_front_if(|next| Some(&*next) == attached.as_ref()).is_some();
        let Some(mut copies) = copies else {
            self.unsaved = true;
            return attached.is_some();
        };
        self.images.extend(copies.pop().filter(|copy| still_wanted && !self.images.contains(copy)));
        true
    }

    fn stored<'a>(&'a self, more: impl IntoIterator<Item = &'a PathBuf>) -> Stored {
        Stored { text: self.text.whole(), images: self.images.iter().chain(more).cloned().collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(text: &str, images: &[&str]) -> Stored {
        Stored { text: text.into(), images: images.iter().map(PathBuf::from).collect() }
    }

    fn loaded() -> Draft {
        let mut draft = Draft::default();
        draft.load(Stored::default());
        draft
    }

    #[test]
    fn what_is_typed_before_the_stored_draft_arrives_joins_it() {
        let mut draft = Draft::default();
        draft.edit(Change::paste("today".into())).unwrap();
        assert_eq!(draft.save(), None);
        draft.load(stored("yesterday", &["copy"]));
        assert_eq!(draft.save(), Some(stored("yesterday\ntoday", &["copy"])));
    }

    #[test]
    fn the_hubs_copy_replaces_only_a_draft_that_is_saved() {
        let mut draft = loaded();
        draft.edit(Change::paste("mine".into())).unwrap();
        draft.load(stored("stale", &[]));
        assert_eq!(draft.save(), Some(stored("mine", &[])));
        draft.saved(Some(Vec::new()));
        draft.load(stored("from a script", &[]));
        assert_eq!(draft.submit(), Some(stored("from a script", &[])));
    }

    #[test]
    fn a_refused_file_costs_no_other() {
        let mut draft = loaded();
        draft.attach(vec!["a.png".into(), "b.txt".into(), "c.png".into()]);
        for copies in [Some(vec!["1".into()]), None, Some(vec!["1".into(), "3".into()])] {
            assert!(draft.save().is_some() && draft.save().is_none() && draft.saved(copies));
        }
        assert_eq!(draft.submit(), Some(stored("", &["1", "3"])));
    }

    #[test]
    fn an_image_that_is_sent_while_it_is_being_stored_does_not_come_back() {
        let mut draft = loaded();
        draft.attach(vec!["a.png".into()]);
        draft.save();
        assert_eq!(draft.submit(), Some(stored("", &["a.png"])));
        draft.saved(Some(vec!["1".into()]));
        assert_eq!(draft.save(), Some(Stored::default()));
    }

    #[test]
    fn a_refused_message_returns_ahead_of_what_was_typed_since() {
        let mut draft = loaded();
        draft.edit(Change::paste("typed since".into())).unwrap();
        draft.restore(stored("refused", &["1"]));
        assert_eq!(draft.submit(), Some(stored("refused\ntyped since", &["1"])));
    }
}
