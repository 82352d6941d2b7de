//! The models that Tandem can download, pinned by revision and SHA-256.

use tandem_protocol::ModelKind;

pub struct Entry {
    pub name: &'static str,
    pub kind: ModelKind,
    repository: &'static str,
    revision: &'static str,
    folder: &'static str,
    pub files: &'static [Original],
}

pub struct Original {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

impl Entry {
    /// The file's path on the Hugging Face hub.
    pub fn address(&self, file: &Original) -> String {
        format!("{}/resolve/{}/{}{}", self.repository, self.revision, self.folder, file.name)
    }
}

pub fn find(name: &str) -> Option<&'static Entry> {
    CATALOGUE.iter().find(|entry| entry.name == name)
}

const fn file(name: &'static str, bytes: u64, sha256: &'static str) -> Original {
    Original { name, bytes, sha256 }
}

const fn voice(name: &'static str, folder: &'static str, files: &'static [Original]) -> Entry {
    let (repository, revision) = ("rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413");
    Entry { name, kind: ModelKind::Voice, repository, revision, folder, files }
}

pub const CONFIG: &str = "config.json";
pub const TENSORS: &str = "model.safetensors";
pub const FILTERS: Original =
    file("preprocessor_config.json", 184_990, "9b5cd03a36fbb8a627c64d98a5b5b126ead95a77720723944487311f0110b666");
pub const VOCABULARY: Original =
    file("vocab.json", 835_550, "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9");

pub const CATALOGUE: &[Entry] = &[
    Entry {
        name: "base",
        kind: ModelKind::Whisper,
        repository: "openai/whisper-base",
        revision: "e37978b90ca9030d5170a5c07aadb050351a65bb",
        folder: "",
        files: &[
            file(CONFIG, 1_983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
            FILTERS,
            VOCABULARY,
            file(TENSORS, 290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
        ],
    },
    Entry {
        name: "small",
        kind: ModelKind::Whisper,
        repository: "openai/whisper-small",
        revision: "973afd24965f72e36ca33b3055d56a652f456b4d",
        folder: "",
        files: &[
            file(CONFIG, 1_967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
            FILTERS,
            VOCABULARY,
            file(TENSORS, 966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
        ],
    },
    voice(
        "ljspeech",
        "en/en_US/ljspeech/medium/",
        &[
            file(
                "en_US-ljspeech-medium.onnx",
                63_531_379,
                "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
            ),
            file(
                "en_US-ljspeech-medium.onnx.json",
                4_972,
                "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
            ),
        ],
    ),
    voice(
        "john",
        "en/en_US/john/medium/",
        &[
            file(
                "en_US-john-medium.onnx",
                63_531_379,
                "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
            ),
            file(
                "en_US-john-medium.onnx.json",
                4_965,
                "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
            ),
        ],
    ),
];
