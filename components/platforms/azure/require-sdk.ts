// Imported before anything of Azure's SDK, which only those who use Azure have to install.
import { createRequire } from "node:module";
import { hasCode, ScalebedError } from "../../../lib/model/errors";

try {
  createRequire(__filename).resolve("@pulumi/azure-native/package.json");
} catch (error) {
  if (!hasCode(error, "MODULE_NOT_FOUND")) throw error;
  throw new ScalebedError(
    "AKS and ARO clusters need Pulumi's Azure SDK, which is not installed. Run: npm install @pulumi/azure-native@3",
  );
}
