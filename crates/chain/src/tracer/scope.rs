use std::sync::Arc;

use alloy_primitives::Address;
use revm::handler::FrameResult;
use sungari_model::{Input, Taint};

use super::shadow::ShadowStack;
use super::spans::Spans;
use crate::Code;

/// The tracer's side of a frame that has not ended.
pub(super) struct Scope {
    pub stack: ShadowStack,
    pub memory: Spans,
    pub arguments: Arguments,
    /// What this frame returns.
    pub output: Buffer,
    /// What its last call returned.
    pub returned: Buffer,
    pub code: Option<Arc<Code>>,
    pub is_creation: bool,
    /// The account whose code was called.
    pub callee: Address,
    /// The taint of the value that came with the call.
    pub moved: Taint,
    /// Its place among the frames of the trace, if there was room.
    pub frame: Option<usize>,
    pub cell_checkpoint: usize,
    pub write_checkpoint: usize,
}

/// The taint of what a frame is started with.
#[derive(Default)]
pub(super) struct Arguments {
    /// The calldata, or the code of a creation.
    pub data: Buffer,
    pub caller: Taint,
    pub value: Taint,
    pub callee: Taint,
}

/// The taint of bytes that pass from one frame to another.
#[derive(Default)]
pub(super) struct Buffer {
    pub bytes: Spans,
    pub size: Taint,
}

impl Scope {
    pub fn new() -> Self {
        Self {
            stack: ShadowStack::new(),
            memory: Spans::default(),
            arguments: Arguments::default(),
            output: Buffer::default(),
            returned: Buffer::default(),
            code: None,
            is_creation: false,
            callee: Address::ZERO,
            moved: Taint::NONE,
            frame: None,
            cell_checkpoint: 0,
            write_checkpoint: 0,
        }
    }

    /// Begins a new frame, and leaves the old one's buffers in `arguments`.
    pub fn reset(&mut self, arguments: &mut Arguments, is_creation: bool) {
        std::mem::swap(&mut self.arguments, arguments);
        self.memory.clear();
        self.output.clear();
        self.returned.clear();
        self.code = None;
        self.is_creation = is_creation;
    }

    /// Takes what a call or a creation returned.
    pub fn receive(&mut self, child: &mut Self, result: &FrameResult) {
        const IDENTITY: Address = Address::with_last_byte(4);

        self.returned.clear();
        let size = result.interpreter_result().output.len();
        let call = match result {
            FrameResult::Call(call) => Some(call),
            // A constructor's output is code, not return data.
            FrameResult::Create(_) if result.instruction_result().is_ok() => return,
            FrameResult::Create(_) => None,
        };
        let Arguments { data, callee, .. } = &child.arguments;
        let output = match call {
            Some(call) if call.was_precompile_called && child.callee == IDENTITY => data,
            Some(call) if call.was_precompile_called => {
                child.output.bytes.set(0, size, data.bytes.taint(0, usize::MAX) | data.size);
                &child.output
            }
            _ => &child.output,
        };
        self.returned.bytes.copy(0, &output.bytes, 0, size, *callee);
        self.returned.size = output.size | *callee;
        if let Some(call) = call {
            self.memory.copy(call.memory_start(), &self.returned.bytes, 0, size.min(call.memory_length()), Taint::NONE);
        }
    }
}

impl Arguments {
    /// This is where taint begins. `calldata_size` is None for a creation, whose data is code.
    pub fn set_top_level(&mut self, calldata_size: Option<usize>) {
        self.caller = Taint::of(Input::Sender);
        self.value = Taint::of(Input::Value);
        self.callee = Taint::NONE;
        self.data.clear();
        let end = calldata_size.unwrap_or(0);
        for (word, start) in (0..=Input::LAST_WORD).zip((4..end).step_by(32)) {
            let size = if word == Input::LAST_WORD { end - start } else { (end - start).min(32) };
            self.data.bytes.push(start, size, Taint::of(Input::Word(word)));
        }
    }
}

impl Buffer {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.size = Taint::NONE;
    }
}
