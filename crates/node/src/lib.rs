//! Sungari's JSON-RPC node and wallet.
