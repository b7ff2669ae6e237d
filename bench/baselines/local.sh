#!/bin/bash
# A control plane with KEDA by plain script, as a team might write it: local.sh up|down DIR [MANIFESTS]
# It needs etcd, Kubernetes' and KEDA's programs, openssl, curl and jq on PATH. Its ports are fixed.
set -euo pipefail
D=$(realpath -m "$2") P=31000 NS=keda
start() { n=$1; shift; setsid "$@" >"$D/$n.log" 2>&1 </dev/null & echo $! >"$D/$n.pid"; }
k() { kubectl --kubeconfig "$D/kubeconfig" --cache-dir "$D/cache" "$@"; }
b() { base64 -w0 "$D/$1"; }
cert() { # name subject [authority]
  ca=${3:-ca}
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "$2" \
    -CA "$D/$ca.crt" -CAkey "$D/$ca.key" -keyout "$D/$1.key" -out "$D/$1.crt" \
    -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth \
    -addext "subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:keda-metrics-apiserver.$NS.svc,DNS:keda-admission-webhooks.$NS.svc" 2>/dev/null
}

if [ "$1" = down ]; then
  for f in "$D"/*.pid; do kill -9 "$(cat "$f")" 2>/dev/null || true; done
  sleep 0.5
  rm -rf "$D"
  exit
fi

mkdir -p "$D"
start etcd etcd --data-dir "$D/etcd" --unsafe-no-fsync --heartbeat-interval 10 --election-timeout 50 \
  --listen-client-urls "http://127.0.0.1:$((P + 1))" --advertise-client-urls "http://127.0.0.1:$((P + 1))" \
  --listen-peer-urls "http://127.0.0.1:$((P + 2))"
for ca in ca proxy-ca; do
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$ca" \
    -keyout "$D/$ca.key" -out "$D/$ca.crt" 2>/dev/null
done
cert tls /CN=server
cert admin /O=system:masters/CN=admin
cert proxy /CN=front-proxy proxy-ca
start apiserver kube-apiserver --etcd-servers "http://127.0.0.1:$((P + 1))" --bind-address 127.0.0.1 --secure-port $P \
  --advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.96.0.0/16 \
  --tls-cert-file "$D/tls.crt" --tls-private-key-file "$D/tls.key" --client-ca-file "$D/ca.crt" --authorization-mode RBAC \
  --service-account-issuer https://localhost --service-account-key-file "$D/tls.crt" --service-account-signing-key-file "$D/tls.key" \
  --requestheader-client-ca-file "$D/proxy-ca.crt" --requestheader-allowed-names front-proxy --requestheader-username-headers X-Remote-User \
  --requestheader-group-headers X-Remote-Group --requestheader-extra-headers-prefix X-Remote-Extra- \
  --proxy-client-cert-file "$D/proxy.crt" --proxy-client-key-file "$D/proxy.key" --feature-gates HPAScaleToZero=true
cat >"$D/kubeconfig" <<JSON
{"apiVersion":"v1","kind":"Config","current-context":"c",
"clusters":[{"name":"c","cluster":{"server":"https://127.0.0.1:$P","certificate-authority-data":"$(b ca.crt)"}}],
"users":[{"name":"c","user":{"client-certificate-data":"$(b admin.crt)","client-key-data":"$(b admin.key)"}}],
"contexts":[{"name":"c","context":{"cluster":"c","user":"c"}}]}
JSON
for _ in {1..600}; do
  curl -sf --noproxy '*' --cacert "$D/ca.crt" "https://127.0.0.1:$P/readyz" >/dev/null && break
  sleep 0.05
done
start controllers kube-controller-manager --kubeconfig "$D/kubeconfig" --secure-port 0 --leader-elect=false \
  --service-account-private-key-file "$D/tls.key" --root-ca-file "$D/ca.crt" --horizontal-pod-autoscaler-sync-period 1s \
  --flex-volume-plugin-dir "$D/plugins" --kube-api-qps 500 --kube-api-burst 1000 --feature-gates HPAScaleToZero=true
start scheduler kube-scheduler --kubeconfig "$D/kubeconfig" --secure-port 0 --leader-elect=false

k apply --server-side -f "$3" >/dev/null
account=$D/keda.kubeconfig
jq --arg t "$(k -n $NS create token keda-operator)" '.users[0].user = {token: $t}' "$D/kubeconfig" >"$account"
export KUBECONFIG=$account POD_NAMESPACE=$NS WATCH_NAMESPACE='' KEDA_CLUSTER_OBJECT_NAMESPACE=$NS
start keda-operator keda-operator --cert-dir "$D" --metrics-service-bind-address "127.0.0.1:$((P + 3))" \
  --metrics-bind-address 0 --health-probe-bind-address 0
start keda-adapter keda-adapter --cert-dir "$D" --bind-address 127.0.0.1 --secure-port $((P + 4)) --port $((P + 5)) \
  --metrics-service-address "127.0.0.1:$((P + 3))" --tls-cert-file "$D/tls.crt" --tls-private-key-file "$D/tls.key" \
  --lister-kubeconfig "$account" --authentication-kubeconfig "$account" --authorization-kubeconfig "$account"
start keda-webhooks keda-webhooks --cert-dir "$D" --port $((P + 6)) --metrics-bind-address 0 --health-probe-bind-address 0
for service in keda-metrics-apiserver keda-admission-webhooks; do
  k -n $NS patch service $service -p '{"spec":{"type":"ExternalName","externalName":"localhost","selector":null}}' >/dev/null
done
k patch apiservice v1beta1.external.metrics.k8s.io -p "{\"spec\":{\"caBundle\":\"$(b ca.crt)\",\"service\":{\"port\":$((P + 4))}}}" >/dev/null
k get validatingwebhookconfiguration keda-admission -o json |
  jq --arg ca "$(b ca.crt)" --argjson p $((P + 6)) '.webhooks[].clientConfig |= (.caBundle = $ca | .service.port = $p)' |
  k replace -f - >/dev/null
k wait --for=condition=Available apiservice/v1beta1.external.metrics.k8s.io --timeout=60s >/dev/null
