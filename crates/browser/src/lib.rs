//! Chromium for Sungari, with an injected clock and wallet.
