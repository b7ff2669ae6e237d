module.exports = require("scalebed/program");
