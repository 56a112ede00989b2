.PHONY: check-deploy rules dist image

check-deploy: ## Check the manifests on a real API server, the alert rules and the compose file
	deploy/check.sh

rules: ## Copy the alert rules into the Kubernetes monitoring component
	{ printf '%s\n' '# Made from deploy/monitoring/alerts.yaml by `make rules`.' 'apiVersion: monitoring.coreos.com/v1' \
	    'kind: PrometheusRule' 'metadata:' '  name: sluice' '  labels: {app.kubernetes.io/name: sluice}' 'spec:'; \
	  sed -e '/^#/d' -e 's/^./  &/' deploy/monitoring/alerts.yaml; } >deploy/k8s/monitoring/rules.yaml

dist: ## Build archives for Linux, macOS and Windows in dist/
	deploy/dist.sh "$(VERSION)" $(PLATFORMS)

image: ## Build the container image sluice:VERSION, which pulls no base
	deploy/image.sh "$(VERSION)" $(IMAGE)
