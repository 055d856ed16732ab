// Preloaded into Node programs whose servers would listen on every interface.
// It hooks in below listen(), where a host name would make the binding asynchronous.
const { prototype } = require("node:net").Server;
const bind = prototype._listen2;
prototype._listen2 = function (address, port, family, ...rest) {
  return address ? bind.call(this, address, port, family, ...rest) : bind.call(this, "127.0.0.1", port, 4, ...rest);
};
