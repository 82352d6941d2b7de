//! Tests of the real binary. Those behind `end-to-end` need what `scripts/test` installs.

mod harness;
mod hub;

#[cfg(feature = "end-to-end")]
mod acp;
#[cfg(feature = "end-to-end")]
mod agents;
#[cfg(feature = "end-to-end")]
mod choices;
#[cfg(feature = "end-to-end")]
mod claude;
#[cfg(feature = "end-to-end")]
mod codex;
#[cfg(feature = "end-to-end")]
mod meters;
#[cfg(feature = "end-to-end")]
mod outbox;
#[cfg(feature = "end-to-end")]
mod recovery;
#[cfg(feature = "end-to-end")]
mod resources;
#[cfg(feature = "end-to-end")]
mod sessions;
#[cfg(feature = "end-to-end")]
mod steps;
// The virtual sound devices and the virtual display exist only on Linux.
#[cfg(all(feature = "end-to-end", target_os = "linux"))]
mod voice;
#[cfg(all(feature = "end-to-end", target_os = "linux"))]
mod window;
