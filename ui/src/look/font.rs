use std::sync::Arc;

use iced::Font;
use iced::advanced::graphics::text::cosmic_text::fontdb;
use iced::advanced::graphics::text::font_system;
use iced::font::Weight;

pub const REGULAR: Font = Font::with_name("Inter Variable");
pub const MEDIUM: Font = Font { weight: Weight::Medium, ..REGULAR };
pub const BOLD: Font = Font { weight: Weight::Semibold, ..REGULAR };
pub const MONO: Font = Font::with_name("JetBrains Mono");
pub const ICONS: Font = Font::with_name("lucide");

const FILES: [&[u8]; 5] = [
    damascene_fonts_inter::INTER_VARIABLE,
    damascene_fonts_inter::INTER_VARIABLE_ITALIC,
    damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE,
    damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE_ITALIC,
    lucide_icons::LUCIDE_FONT_BYTES,
];

/// The shaper can draw any weight of a variable font, but only picks a face that is listed at that very weight.
/// So each file is listed once for each weight in use.
pub fn load() {
    let mut system = font_system().write().expect("nothing has used the fonts yet");
    let faces = system.raw().db_mut();
    for file in FILES {
        for id in faces.load_font_source(fontdb::Source::Binary(Arc::new(file))) {
            let Some(face) = faces.face(id).cloned() else { continue };
            for weight in [fontdb::Weight::MEDIUM, fontdb::Weight::SEMIBOLD] {
                faces.push_face_info(fontdb::FaceInfo { weight, ..face.clone() });
            }
        }
    }
}
