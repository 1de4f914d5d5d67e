use std::convert::Infallible;

use alloy_primitives::{Address, B256, Log, U256, keccak256};
use revm::ExecuteEvm;
use revm::context::result::{EVMError, ExecutionResult, HaltReason};
use revm::context::{CfgEnv, Evm, TxEnv};
use revm::database_interface::WrapDatabaseRef;
use revm::handler::instructions::EthInstructions;
use revm::handler::{
    EthFrame, EthPrecompiles, EvmTr, FrameResult, Handler, ItemOrResult, MainnetContext, PrecompileProvider,
    post_execution, precompile_output_to_interpreter_result,
};
use revm::interpreter::interpreter::EthInterpreter;
use revm::interpreter::interpreter_action::FrameInit;
use revm::interpreter::{CallInputs, CreateScheme, FrameInput, InterpreterResult};
use revm::precompile::PrecompileOutput;
use revm::primitives::AddressSet;
use revm::primitives::hardfork::SpecId;
use sungari_model::{Call, Outcome, Trace};

use crate::standard::is_standard;
use crate::state::{Changes, Reader};
use crate::tracer::Tracer;
use crate::{BLOCK_GAS_LIMIT, Refusal, State};

pub(crate) type Context = MainnetContext<WrapDatabaseRef<Reader>>;
pub(crate) type Instructions = EthInstructions<EthInterpreter, Context>;
type Engine = Evm<Context, (), Instructions, Precompiles, EthFrame>;
type Error = EVMError<Infallible>;

/// revm and a tracer, to be used for one transaction after another.
pub(crate) struct Machine {
    engine: Engine,
    tracer: Tracer,
    creation_address: Option<Address>,
    /// The block number whose randomness the engine holds, since hashing it for every call would show.
    seeded_for: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fees {
    Charged,
    /// The nonce is not checked either.
    Waived,
}

/// What a contract can see of its block.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub time: u64,
    pub block_number: u64,
    pub base_fee: u64,
}

impl Moment {
    /// `PREVRANDAO` follows from the number alone, so that a simulation foresees it.
    pub fn randomness(self) -> B256 {
        keccak256(self.block_number.to_be_bytes())
    }
}

pub(crate) struct Run {
    pub trace: Trace,
    pub changes: Changes,
    /// All of them, where the trace may hold only the first.
    pub logs: Vec<Log>,
    /// Before refunds.
    pub gas_spent: u64,
    /// Without what halted frames had left.
    pub working_gas: u64,
}

impl Machine {
    pub fn new(state: &State, fees: Fees) -> Self {
        let settings = state.settings();
        let spec = settings.hardfork.spec();
        let mut rules = CfgEnv::new_with_spec(spec).with_chain_id(settings.chain_id);
        rules.limit_contract_code_size = Some(usize::MAX);
        rules.limit_contract_initcode_size = Some(usize::MAX);
        // A contract may be impersonated, or be the sender of a call.
        rules.disable_eip3607 = true;
        rules.disable_base_fee = fees == Fees::Waived;
        rules.disable_nonce_check = fees == Fees::Waived;

        let mut context = Context::new(WrapDatabaseRef(Reader(state.clone())), spec).with_cfg(rules);
        context.block.gas_limit = BLOCK_GAS_LIMIT;
        let precompiles = Precompiles { standard: EthPrecompiles::new(spec), signer: None };
        let engine = Evm::new(context, Instructions::new_mainnet_with_spec(spec), precompiles);
        Self { engine, tracer: Tracer::default(), creation_address: None, seeded_for: None }
    }

    /// Makes a top-level creation land at `address`.
    pub fn creating_at(self, address: Address) -> Self {
        Self { creation_address: Some(address), ..self }
    }

    pub fn set_signer(&mut self, signer: Option<Address>) {
        self.engine.precompiles.signer = signer;
    }

    pub fn trace(&mut self, state: &State, moment: Moment, transaction: TxEnv) -> Result<Run, Refusal> {
        let TxEnv { caller: from, kind, value, .. } = transaction;
        let call = Call { from, to: kind.into_to(), value, data: transaction.data.clone() };
        let mut trace = blank_trace(state, moment, call);

        self.prepare(state, moment);
        self.engine.ctx.tx = transaction;
        let result = Driver { tracer: &mut self.tracer, creation_address: self.creation_address }.run(&mut self.engine);
        let accounts = self.engine.finalize();
        let result = result.map_err(Refusal::from_revm)?;

        let gas_spent = result.gas().total_gas_spent().max(result.tx_gas_used());
        trace.gas_used = result.tx_gas_used();
        let (outcome, logs) = outcome(result);
        trace.outcome = outcome;
        let mut changes = self.tracer.finish(&mut trace, &logs, accounts);
        let made = trace.frames.iter().skip(1).filter(|frame| frame.is_creation && !is_standard(frame.caller));
        changes.products =
            made.filter(|frame| frame.succeeded && trace.succeeded()).map(|frame| frame.address).collect();
        let working_gas = gas_spent.saturating_sub(self.tracer.forfeited_gas);
        Ok(Run { trace, changes, logs, gas_spent, working_gas })
    }

    /// Runs a transaction without tracing it.
    pub fn succeeds(&mut self, state: &State, moment: Moment, transaction: TxEnv) -> bool {
        self.prepare(state, moment);
        self.engine.transact(transaction).is_ok_and(|run| run.result.is_success())
    }

    fn prepare(&mut self, state: &State, moment: Moment) {
        let context = &mut self.engine.ctx;
        context.journaled_state.database.0 = Reader(state.clone());
        context.block.timestamp = U256::from(moment.time);
        context.block.number = U256::from(moment.block_number);
        context.block.basefee = moment.base_fee;
        if self.seeded_for.replace(moment.block_number) != Some(moment.block_number) {
            context.block.prevrandao = Some(moment.randomness());
        }
    }
}

/// A transaction for a machine that waives fees.
pub(crate) fn free_transaction(call: &Call, gas_limit: u64) -> TxEnv {
    TxEnv {
        caller: call.from,
        kind: call.to.into(),
        value: call.value,
        data: call.data.clone(),
        gas_limit,
        chain_id: None,
        ..TxEnv::default()
    }
}

/// The trace of a call before any of it has run.
pub(crate) fn blank_trace(state: &State, moment: Moment, call: Call) -> Trace {
    Trace {
        call,
        step: state.step(),
        time: moment.time,
        block_number: moment.block_number,
        ring: state.ring(),
        ..Trace::default()
    }
}

fn outcome(result: ExecutionResult) -> (Outcome, Vec<Log>) {
    let failure = match result {
        ExecutionResult::Success { output, logs, .. } => return (Outcome::Success(output.into_data()), logs),
        ExecutionResult::Revert { output, .. } => Outcome::Revert(output),
        ExecutionResult::Halt { reason: HaltReason::OutOfGas(_), .. } => Outcome::OutOfGas,
        ExecutionResult::Halt { reason: HaltReason::InvalidFEOpcode, .. } => Outcome::Invalid,
        ExecutionResult::Halt { reason, .. } => Outcome::Failure(reason.to_string()),
    };
    (failure, Vec::new())
}

/// Ethereum's handling of a transaction, with the tracer running the instructions. An inspector would cost two more
/// calls for each of them.
struct Driver<'a> {
    tracer: &'a mut Tracer,
    creation_address: Option<Address>,
}

impl Handler for Driver<'_> {
    type Evm = Engine;
    type Error = Error;
    type HaltReason = HaltReason;

    // These two load an account each, only to pay it nothing where gas is free.
    fn reimburse_caller(&self, engine: &mut Engine, result: &mut FrameResult) -> Result<(), Error> {
        if engine.ctx.tx.gas_price > 0 {
            post_execution::reimburse_caller(&mut engine.ctx, result.gas(), U256::ZERO)?;
        }
        Ok(())
    }

    fn reward_beneficiary(&self, engine: &mut Engine, result: &mut FrameResult) -> Result<(), Error> {
        if engine.ctx.tx.gas_price > 0 {
            post_execution::reward_beneficiary(&mut engine.ctx, result.gas())?;
        }
        Ok(())
    }

    fn run_exec_loop(&mut self, engine: &mut Engine, mut first: FrameInit) -> Result<FrameResult, Error> {
        if let (FrameInput::Create(inputs), Some(address)) = (&mut first.frame_input, self.creation_address) {
            inputs.set_scheme(CreateScheme::Custom { address });
        }
        if let Some(result) = self.enter(engine, first)? {
            self.tracer.leave(&result);
            return Ok(result);
        }
        loop {
            let frame = engine.frame_stack.get();
            let action = self.tracer.run(&mut frame.interpreter, &engine.instruction, &mut engine.ctx);
            let ended = match frame.process_next_action::<_, Error>(&mut engine.ctx, action)? {
                ItemOrResult::Item(child) => self.enter(engine, child)?,
                ItemOrResult::Result(result) => {
                    frame.set_finished(true);
                    Some(result)
                }
            };
            if let Some(result) = ended {
                self.tracer.leave(&result);
                if let Some(result) = engine.frame_return_result(result)? {
                    return Ok(result);
                }
            }
        }
    }
}

impl Driver<'_> {
    /// Starts a frame, and returns its result at once if it has no code to run.
    fn enter(&mut self, engine: &mut Engine, init: FrameInit) -> Result<Option<FrameResult>, Error> {
        self.tracer.enter(&init.frame_input, &engine.ctx);
        if let ItemOrResult::Result(result) = engine.frame_init(init)? {
            return Ok(Some(result));
        }
        self.tracer.start_code(&engine.frame_stack.get().interpreter, &engine.ctx);
        Ok(None)
    }
}

/// The standard precompiles, but for an `ecrecover` that can be told its answer.
struct Precompiles {
    standard: EthPrecompiles,
    signer: Option<Address>,
}

impl PrecompileProvider<Context> for Precompiles {
    type Output = InterpreterResult;

    fn set_spec(&mut self, spec: SpecId) -> bool {
        PrecompileProvider::<Context>::set_spec(&mut self.standard, spec)
    }

    fn run(&mut self, context: &mut Context, inputs: &CallInputs) -> Result<Option<InterpreterResult>, String> {
        const ECRECOVER: Address = Address::with_last_byte(1);
        const ECRECOVER_GAS: u64 = 3000;
        match self.signer {
            Some(signer) if inputs.bytecode_address == ECRECOVER => {
                let output = PrecompileOutput::new(ECRECOVER_GAS, signer.into_word().into(), inputs.reservoir);
                Ok(Some(precompile_output_to_interpreter_result(output, inputs.gas_limit)))
            }
            _ => self.standard.run(context, inputs),
        }
    }

    fn warm_addresses(&self) -> &AddressSet {
        self.standard.warm_addresses()
    }
}
