//! The usage meter's panel: every limit of each provider that is signed in.

use iced::widget::{Column, column, row};
use iced::{Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{Account, AccountState, Limit, Problem, Profile, Provider, Snapshot};

use super::{FIRST, Message};
use crate::composer::meters::{battery, left, limit_tone, why_no_limits};
use crate::look::{Tone, font, size, space};
use crate::widget::{Button, Kind, caption, chip, divider, gauge, glyph, inline, label, one_line, problem};
use crate::words;

#[derive(Default)]
pub struct Panel {
    /// Unless one is chosen, the agent's own provider.
    pub shown: Option<Provider>,
    pub refreshing: bool,
    pub refusal: Option<Problem>,
}

impl Panel {
    pub fn view<'a>(&'a self, profile: &'a Profile, snapshot: &'a Snapshot) -> Column<'a, Message> {
        let shown = self.shown.unwrap_or(profile.provider);
        let model = |account: &Account| profile.model.as_deref().filter(|_| account.provider == profile.provider);
        let listed = |account: &&Account| account.state == AccountState::Ready || account.provider == profile.provider;
        let tabs = snapshot.accounts.iter().filter(listed).map(|account| {
            let name = caption(account.provider.to_string(), Tone::Text).font(font::MEDIUM);
            let glance = inline(battery(account.tightest_limit(model(account)))).spacing(space::XS);
            let tab = Button::new(column![name, glance].spacing(space::HAIR).padding([space::XS, space::S]));
            let tab = tab.kind(if account.provider == shown { Kind::Current } else { Kind::Quiet });
            tab.on_press(Message::ShowUsage(account.provider)).into()
        });
        let account = snapshot.account(shown);
        let facts = account.into_iter().flat_map(|account| [account.usage.plan.as_deref(), account.who.as_deref()]);
        let facts: Vec<_> = facts.flatten().collect();
        let words = if self.refreshing { "Refreshing…" } else { "Refresh" };
        let refresh = row![glyph(Icon::RefreshCw).size(size::SMALL), caption(words, Tone::Muted)];
        let footer =
            row![one_line(facts.join(" · "), Tone::Faint).small(), chip(refresh).id(FIRST).on_press(Message::Refresh),];
        // The tabs are last, beside the meter, so that they stay put when the panel's height changes.
        let panel = column![
            account.map(|account| limits(account, model(account))),
            self.refusal.as_ref().map(|refusal| problem::explained(refusal, Tone::Danger)),
            inline(footer),
        ];
        let tabs = row(tabs).spacing(space::HAIR).wrap();
        column![panel.spacing(space::S).padding(padding::all(space::S).bottom(0)), divider(), tabs].spacing(space::XS)
    }
}

fn limits<'a>(account: &'a Account, model: Option<&str>) -> Column<'a, Message> {
    let usage = &account.usage;
    let model = model.or(account.offer.model(None).map(|default| default.id.as_str()));
    let limits = usage.limits.iter().map(|each| limit(each, each.counts_for(model)));
    let notes = usage.notes.iter().map(|note| label(note, Tone::Muted).into());
    let reason =
        (usage.limits.is_empty() && usage.notes.is_empty()).then(|| label(why_no_limits(account), Tone::Muted));
    column(limits).push(column(notes).push(reason).spacing(space::XS)).spacing(space::M)
}

fn limit(limit: &Limit, counts: bool) -> Element<'_, Message> {
    let (ink, tone) = if counts { (Tone::Text, limit_tone(limit)) } else { (Tone::Faint, Tone::Faint) };
    let heading = row![
        label(&limit.label, ink).font(font::MEDIUM).width(Fill),
        caption(format!("{}% left", left(limit)), tone).font(font::MEDIUM),
    ];
    let resets = limit.resets_at.map(|at| match words::seconds_until(at) {
        ..=0 => "due to reset".into(),
        seconds => format!("resets in {} ({})", words::span(seconds), words::clock(at)),
    });
    let facts = [Some(format!("{}% used", limit.used_percent)), resets, (!counts).then(|| "another model's".into())];
    let facts = caption(facts.into_iter().flatten().collect::<Vec<_>>().join(" · "), Tone::Faint);
    column![inline(heading), gauge(f32::from(left(limit)) / 100.0, tone), facts].spacing(space::XS).into()
}
