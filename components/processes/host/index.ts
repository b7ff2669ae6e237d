// What other features may use of this folder.
export { refOfSecret, removeCertificates, seedCertificates } from "./certificate-secret";
