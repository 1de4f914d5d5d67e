// Seeded stand-ins for the page's sources of randomness.
/* exported chance */

const chance = (() => {
  let state = 0;

  // A counter through the 32-bit finaliser of MurmurHash3.
  function next() {
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  }

  const uuid = () =>
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (mark) =>
      (mark === "x" ? next() % 16 : 8 + (next() % 4)).toString(16),
    );

  return {
    uuid,

    /** @param {number} seed */
    seed(seed) {
      state = seed;
    },

    /** @param {Realm} realm */
    install(realm) {
      realm.Math.random = () => next() / 2 ** 32;
      wrap(realm.Crypto.prototype, "randomUUID", uuid);
      wrap(realm.Crypto.prototype, "getRandomValues", (original, self, [array]) => {
        original.call(self, array);
        const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
        bytes.forEach((_, index) => (bytes[index] = next()));
        return array;
      });
    },
  };
})();
