//! Hands the library's [`page::Workbench`] to JavaScript. Its methods say what the texts here hold.

use grundy::page;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;

    #[wasm_bindgen(js_namespace = grundyHost, js_name = memoryInUse)]
    fn memory_in_use() -> f64;

    #[wasm_bindgen(js_namespace = grundyHost)]
    fn progress(positions: f64);

    #[wasm_bindgen(js_namespace = grundyHost)]
    fn announce(sentence: &str);

    #[wasm_bindgen(js_namespace = grundyHost)]
    fn panicked(message: &str);
}

/// A panic and a failed allocation both end in a trap. Only the first is reported here, which tells them apart.
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
}

struct Worker {
    memory: u64,
}

impl page::Host for Worker {
    fn milliseconds(&self) -> f64 {
        milliseconds()
    }

    fn memory_in_use(&self) -> u64 {
        memory_in_use() as u64
    }

    fn memory_total(&self) -> u64 {
        self.memory
    }

    fn progress(&self, positions: u64) {
        progress(positions as f64);
    }

    fn announce(&self, sentence: &str) {
        announce(sentence);
    }
}

#[wasm_bindgen]
pub fn decode(name: &str, bytes: &[u8]) -> String {
    page::decode(name, bytes)
}

#[wasm_bindgen]
pub struct Workbench(page::Workbench);

#[wasm_bindgen]
impl Workbench {
    /// The file with each of the `names` has the text at the same index. `memory` is how many bytes may be had.
    #[wasm_bindgen(constructor)]
    pub fn new(names: Vec<String>, texts: Vec<String>, memory: f64) -> Workbench {
        Workbench(page::Workbench::new(Worker { memory: memory as u64 }, names.into_iter().zip(texts)))
    }

    pub fn load(&mut self, name: &str) -> String {
        self.0.load(name)
    }

    pub fn vocabulary(&mut self) -> String {
        self.0.vocabulary()
    }

    pub fn run(&mut self, command: &str, id: u32) -> String {
        self.0.run(command, id)
    }

    pub fn download(&mut self, id: u32, format: &str) -> String {
        self.0.download(id, format)
    }

    pub fn test(&mut self, name: &str, update: bool) -> String {
        self.0.test(name, update)
    }

    pub fn play(&mut self, action: &str) -> String {
        self.0.play(action)
    }
}
