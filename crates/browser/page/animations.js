// Animations run on the real clock. Short ones are ended at once, and long ones are moved to the page's clock.
/* exported animations */

const animations = (() => {
  // A longer one is a wait in disguise: a toast that fades out, or a progress bar whose end closes it.
  const LONGEST_SKIPPED = 1000;

  /** @param {Realm} realm */
  function install(realm) {
    // `end` has sent these already.
    for (const type of ["animationend", "transitionend"]) {
      realm.addEventListener(type, (event) => event.isTrusted && event.stopImmediatePropagation(), true);
    }
  }

  /** @returns {boolean} Whether the page may look different now. */
  function hurry() {
    let hasChanged = false;
    for (const animation of sight.roots().flatMap((root) => root.getAnimations())) {
      if (animation.playState !== "running" || !animation.effect || !animation.playbackRate) continue;
      const length = Number(animation.effect.getComputedTiming().endTime);
      hasChanged ||= Number.isFinite(length);
      if (length <= LONGEST_SKIPPED) end(animation);
      else if (Number.isFinite(length)) hold(animation, length);
      else animation.pause();
    }
    return hasChanged;
  }

  /**
   * What fades in, out or both can be read halfway.
   * @param {Animation} animation
   * @param {number} length
   */
  function hold(animation, length) {
    animation.pause();
    animation.currentTime = length / 2;
    clock.schedule(() => animation.playState === "paused" && end(animation), length);
    sight.forget();
  }

  /**
   * The end event of a CSS animation would wait for a real frame, so it is sent from here. An animation that a script
   * made does get that frame, since its own event cannot be held back.
   * @param {Animation} animation
   */
  function end(animation) {
    animation.finish();
    sight.forget();
    const { target, pseudoElement } = /** @type {KeyframeEffect} */ (animation.effect);
    const { animationName, transitionProperty: propertyName } = /** @type {CSSAnimation & CSSTransition} */ (animation);
    const common = { bubbles: true, pseudoElement: pseudoElement ?? "" };
    if (animationName) target?.dispatchEvent(new AnimationEvent("animationend", { ...common, animationName }));
    else if (propertyName) target?.dispatchEvent(new TransitionEvent("transitionend", { ...common, propertyName }));
    else work.wantFrame();
  }

  return { install, hurry };
})();
