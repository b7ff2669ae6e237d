// What other features may use of this folder.
export {
  wholeOperator,
  type OperatorPackage,
  type OperatorPlan,
  type OperatorRequest,
} from "./operators";
