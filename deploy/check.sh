#!/usr/bin/env bash
# Checks the alert rules and the compose file, and has a real API server on loopback
# accept the manifests under the restricted pod security level. No pod runs.
# CHECK_PORT (16443) is the first of the three ports that it uses.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

promtool=$(./tool.sh promtool)
compose=$(./tool.sh docker-compose)
kubectl=$(./tool.sh kubectl)
etcd=$(./tool.sh etcd)
apiserver=$(./tool.sh kube-apiserver)

gateway_api=sigs.k8s.io/gateway-api@v1.4.1
port=${CHECK_PORT:-16443}
work=$(mktemp -d)
started=()
finish() {
  if ((${#started[@]})); then { kill -KILL "${started[@]}" && wait "${started[@]}"; } 2>/dev/null || true; fi
  rm -rf "$work"
}
trap finish EXIT
die() { echo "check-deploy: $*" >&2 && exit 1; }

echo "== Alert rules"
"$promtool" check rules monitoring/alerts.yaml
"$promtool" test rules monitoring/alerts_test.yaml

echo "== Compose file"
MYSQL_PASSWORD=unused SLUICE_ADMIN_TOKEN=unused SLUICE_SECRETS_KEY=unused "$compose" --file compose.yaml config --quiet

echo "== API server"
for taken in "$port" $((port + 1)) $((port + 2)); do
  ! (: <>"/dev/tcp/127.0.0.1/$taken") 2>/dev/null || die "port $taken is in use; set CHECK_PORT to the first of three free ones"
done
token=$(openssl rand -hex 16)
echo "$token,check,check,system:masters" >"$work/tokens"
openssl genrsa -out "$work/accounts.key" 2048 2>/dev/null
"$etcd" --data-dir "$work/etcd" --listen-peer-urls "http://127.0.0.1:$((port + 2))" \
  --listen-client-urls "http://127.0.0.1:$((port + 1))" --advertise-client-urls "http://127.0.0.1:$((port + 1))" >"$work/etcd.log" 2>&1 &
started+=($!)
"$apiserver" --etcd-servers "http://127.0.0.1:$((port + 1))" --bind-address 127.0.0.1 --secure-port "$port" \
  --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir "$work" --token-auth-file "$work/tokens" \
  --authorization-mode RBAC --service-cluster-ip-range 10.96.0.0/24 --service-account-issuer check \
  --service-account-key-file "$work/accounts.key" --service-account-signing-key-file "$work/accounts.key" >"$work/apiserver.log" 2>&1 &
started+=($!)

# Every connection setting is given here, so that no real cluster is ever touched.
: >"$work/kubeconfig"
k() {
  "$kubectl" --kubeconfig "$work/kubeconfig" --cache-dir "$work/cache" --server "https://127.0.0.1:$port" \
    --certificate-authority "$work/apiserver.crt" --token "$token" --namespace sluice "$@"
}
SECONDS=0
until [[ -s $work/apiserver.crt ]] && k get --raw /readyz >/dev/null 2>&1; do
  { kill -0 "${started[1]}" && ((SECONDS < 120)); } || die "the API server did not start: $(tail -n 8 "$work/etcd.log" "$work/apiserver.log")"
  sleep 0.5
done

await_type() {
  until k get "$1" >/dev/null 2>&1; do
    ((SECONDS < 300)) || die "the API server did not take up the type $1"
    sleep 0.2
  done
}

k create namespace sluice
# A Deployment or Job that breaks the level only gets a warning, so warnings are made errors below.
k label namespace sluice pod-security.kubernetes.io/{enforce,warn}=restricted
# Stand-ins for the Prometheus Operator's types. They check the metadata and accept any spec.
for kind in PodMonitor PrometheusRule; do
  plural=$(tr '[:upper:]' '[:lower:]' <<<"${kind}s")
  k create --filename - <<YAML
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: $plural.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: $kind, plural: $plural}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
YAML
  await_type "$plural"
done

# The Gateway API's own schema, from its Go module.
module=$(cd "$work" && go mod download "$gateway_api" && go list -m -f '{{.Dir}}' "$gateway_api")
k create --filename "$module/config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"
await_type httproutes

try() { k apply --dry-run=server --validate=strict --warnings-as-errors "$@"; }
for folder in k8s example; do
  echo "== deploy/$folder"
  try --kustomize "$folder"
done

echo "== examples/sidecar"
try --filename ../examples/sidecar/deployment.yaml

echo "== A pod that may gain privileges is refused"
k kustomize k8s | sed 's/allowPrivilegeEscalation: false/allowPrivilegeEscalation: true/' >"$work/unsafe.yaml"
! try --filename "$work/unsafe.yaml" >"$work/unsafe.log" 2>&1 || die "the API server accepted it, so this check proves nothing"
grep -m 1 'violate PodSecurity "restricted' "$work/unsafe.log" || die "it was refused for another reason: $(cat "$work/unsafe.log")"

echo "== A route that breaks the Gateway API's rules is refused"
k kustomize example | sed 's/type: PathPrefix/type: Prefix/' >"$work/route.yaml"
! try --filename "$work/route.yaml" >"$work/route.log" 2>&1 || die "the API server accepted it, so this check proves nothing"
grep -m 1 'Unsupported value: "Prefix"' "$work/route.log" || die "it was refused for another reason: $(cat "$work/route.log")"
echo "== Passed"
