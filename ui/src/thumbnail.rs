//! Small copies of the images in drafts and messages. The hub has the files; they are shrunk off the window's thread.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use iced::widget::container;
use iced::widget::image::{Handle, Image};
use iced::{Element, Task};
use image::{DynamicImage, ImageDecoder, ImageReader};
use lucide_icons::Icon;
use tandem_protocol::{Command, HubCommand, Reply};

use crate::hub::Hub;
use crate::look::{Tone, style};
use crate::widget::icon;

/// With its frame. It is the same for all, so nothing moves down when one has loaded.
pub const HEIGHT: f32 = 64.0;
const FRAME: f32 = 3.0;
const INNER: u32 = (HEIGHT - 2.0 * FRAME) as u32;
/// Pixels kept for each one shown, for dense screens.
const DENSITY: u32 = 2;
/// Past this many, those that are not in use are forgotten.
const KEPT: usize = 200;

#[derive(Clone, Debug)]
pub enum Thumbnail {
    Loading,
    Ready { pixels: Handle, width: u32 },
    Unreadable,
}

#[derive(Default)]
pub struct Thumbnails(HashMap<PathBuf, Thumbnail>);

impl Thumbnails {
    /// Loads those that are new, one after another, so that only one full image is in memory.
    pub fn want(&mut self, paths: Vec<&PathBuf>, hub: &Hub) -> Task<(PathBuf, Thumbnail)> {
        let Hub::Connected(client) = hub else { return Task::none() };
        if self.0.len() > KEPT + paths.len() {
            self.0.retain(|path, _| paths.contains(&path));
        }
        let mut loads = Task::none();
        for path in paths {
            if self.0.contains_key(path) {
                continue;
            }
            self.0.insert(path.clone(), Thumbnail::Loading);
            let (client, path) = (client.clone(), path.clone());
            loads = loads.chain(Task::future(async move {
                let shrunk = match client.call(Command::Hub(HubCommand::Image { path: path.clone() })).await {
                    Ok(Reply::Image(encoded)) => tokio::task::spawn_blocking(move || shrink(&encoded)).await.ok(),
                    _ => None,
                };
                (path, shrunk.flatten().unwrap_or(Thumbnail::Unreadable))
            }));
        }
        loads
    }

    pub fn insert(&mut self, path: PathBuf, thumbnail: Thumbnail) {
        self.0.insert(path, thumbnail);
    }

    /// A lost connection may be why they failed.
    pub fn retry_failed(&mut self) {
        self.0.retain(|_, thumbnail| !matches!(thumbnail, Thumbnail::Unreadable));
    }

    pub fn view<'a, M: 'a>(&self, path: &Path) -> Element<'a, M> {
        let sign = |sign| container(icon(sign, Tone::Faint)).center(HEIGHT);
        let framed = match self.0.get(path) {
            Some(Thumbnail::Ready { pixels, width }) => {
                container(Image::new(pixels.clone()).width(*width).height(INNER)).padding(FRAME)
            }
            Some(Thumbnail::Unreadable) => sign(Icon::ImageOff),
            Some(Thumbnail::Loading) | None => sign(Icon::Image),
        };
        framed.style(style::well).into()
    }
}

fn shrink(encoded: &str) -> Option<Thumbnail> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok()?;
    image::Limits::default().reserve(decoder.total_bytes()).ok()?;
    let orientation = decoder.orientation().ok()?;
    let mut image = DynamicImage::from_decoder(decoder).ok()?;
    image.apply_orientation(orientation);

    // What is very wide or very tall shows its middle.
    let (full_width, full_height) = (image.width(), image.height());
    let (kept_width, kept_height) = (full_width.min(2 * full_height), full_height.min(2 * full_width));
    let width = (INNER * kept_width).checked_div(kept_height)?;
    let middle =
        image.crop_imm((full_width - kept_width) / 2, (full_height - kept_height) / 2, kept_width, kept_height);
    let small = middle.thumbnail_exact(width * DENSITY, INNER * DENSITY).into_rgba8();
    Some(Thumbnail::Ready { pixels: Handle::from_rgba(small.width(), small.height(), small.into_raw()), width })
}

#[cfg(test)]
mod tests {
    use image::ImageFormat;

    use super::*;

    #[test]
    fn every_format_and_shape_shrinks_and_other_bytes_do_not() {
        use ImageFormat::{Gif, Jpeg, Png, WebP};
        for (format, size, expected) in
            [(Png, (1, 1), INNER), (Jpeg, (900, 20), 2 * INNER), (Gif, (8, 300), INNER / 2), (WebP, (60, 40), 87)]
        {
            let mut file = Cursor::new(Vec::new());
            DynamicImage::new_rgb8(size.0, size.1).write_to(&mut file, format).unwrap();
            let shrunk = shrink(&BASE64_STANDARD.encode(file.get_ref()));
            assert!(matches!(shrunk, Some(Thumbnail::Ready { width, .. }) if width == expected), "{format:?}");
            assert!(shrink(&BASE64_STANDARD.encode(&file.get_ref()[..12])).is_none());
        }
    }
}
