// What other features may use of this folder.
export { resolveProgram, usersFolder } from "./programs";
export { PROXY_SOCKET, SERVICE_PROXY, serviceProxy } from "./proxy-site";
