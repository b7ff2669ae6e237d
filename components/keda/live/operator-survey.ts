import type { KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { NAMESPACE } from "../../../lib/model/kinds";
import type { Owner } from "../../core/model/marks";
import { surveyOperator } from "../../operators/live";
import type { OperatorPlan, OperatorRequest } from "../../operators/model";
import { NO_DEFAULT_CONTROLLER } from "../model/operator";

/** Also makes sure that the operator will not race us to create the KedaController. */
export async function surveyKedaOperator(
  client: KubeClient,
  request: OperatorRequest,
  owner: Owner,
): Promise<OperatorPlan> {
  const plan = await surveyOperator(client, request, owner);
  if (!plan.declares.subscription || plan.declares.namespace) return plan;
  const name = plan.namespace;
  const home = await client.get({ ...NAMESPACE, name });
  if (home?.metadata.annotations?.[NO_DEFAULT_CONTROLLER] !== undefined) return plan;
  throw new ScalebedError(
    `Namespace ${name} is not this stack's, and the operator would create a KedaController ` +
      "there that no stack could remove. Delete the namespace, or run: " +
      `oc annotate namespace ${name} ${NO_DEFAULT_CONTROLLER}=skip`,
  );
}
