// What other features may use of this folder.
export { subscriptionRef } from "./olm";
export { surveyOperator } from "./operator-survey";
