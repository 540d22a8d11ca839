// Preloaded into the MCP reference server, which would listen on every address and not say which
// port it got.
const net = require("node:net");

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, ready) {
  this.once("listening", () => console.log(`port ${this.address().port}`));
  return listen.call(this, Number(port), "127.0.0.1", ready);
};

// The server's SDK expects this global, which Debian's Node.js 18 lacks.
globalThis.crypto ??= require("node:crypto").webcrypto;
