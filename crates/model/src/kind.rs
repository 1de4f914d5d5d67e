use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

macro_rules! kinds {
    ($($kind:ident, $name:literal, $severity:ident, $fix:literal;)*) => {
        /// The kinds of finding. Their names are stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Kind {
            $(#[serde(rename = $name)] $kind,)*
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            /// A finding may be milder than its kind.
            pub fn severity(self) -> Severity {
                match self { $(Self::$kind => Severity::$severity,)* }
            }

            pub fn usual_fix(self) -> &'static str {
                match self { $(Self::$kind => $fix,)* }
            }
        }
    };
}

kinds! {
    ContractPanic, "contract-panic", Error,
        "Check the condition with `require` first, or change the arithmetic so that it cannot fail.";
    InvariantBroken, "invariant-broken", Error,
        "Find the step after which it stops holding, and fix that function or that part of the page.";
    AbiMismatch, "abi-mismatch", Error,
        "Generate the page's ABI and addresses from the build that is deployed.";
    AmountMismatch, "amount-mismatch", Error,
        "Refuse text that is not a plain decimal number, and convert it with `parseUnits` and the token's own decimals, never through a float.";
    FalseSuccess, "false-success", Error,
        "Report success only on a receipt whose status is 1, for the transaction that was sent or a repriced copy of it.";
    WrongChain, "wrong-chain", Error,
        "Pass the chain id with each transaction, and stop when the wallet will not switch.";
    WrongAccount, "wrong-account", Error,
        "Read the account when sending, or update every copy of it on `accountsChanged`.";
    MarkupInjection, "markup-injection", Error,
        "Write text from the chain with `textContent`, or the framework's own escaping.";
    PageError, "page-error", Error,
        "Validate input before parsing it, and catch what the wallet and the libraries throw.";
    GasTooLow, "gas-too-low", Error,
        "Leave the gas limit to the wallet, or estimate it and add a margin.";
    MaxFails, "max-fails", Warning,
        "Fill in the exact amount from the chain, rounded down, and keep back the fee when it is paid in the same coin.";
    PhantomState, "phantom-state", Warning,
        "Let the chain overrule what the page has stored, and mark an effect as pending until it is mined.";
    StaleUi, "stale-ui", Warning,
        "Read again after each receipt and on `accountsChanged`.";
    StuckUi, "stuck-ui", Warning,
        "Clear the busy state in a `finally`, and stop waiting when the nonce has been used by another transaction.";
    SilentFailure, "silent-failure", Warning,
        "Show the error, with its revert reason, where the user is looking.";
    DoubleSubmit, "double-submit", Warning,
        "Disable the control on the first click, before asking the wallet.";
    BrokenValue, "broken-value", Warning,
        "Show a placeholder until the value is known and valid.";
    UnlimitedApproval, "unlimited-approval", Note,
        "Approve only the amount that is about to be spent.";
    PageOnlyGuard, "page-only-guard", Note,
        "If the rule matters, check it in the contract too.";
    FalseFailure, "false-failure", Note,
        "Treat a repriced transaction as the one that was sent.";
    NoSlippageBound, "no-slippage-bound", Note,
        "Send the quote, less the slippage that the user accepts.";
    IgnoredInput, "ignored-input", Note,
        "Pass the field's value to the call, or remove the field.";
    DoomedTransaction, "doomed-transaction", Note,
        "Estimate or simulate the call before asking the wallet.";
}
