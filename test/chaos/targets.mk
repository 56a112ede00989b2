FAULTS ?= 200
CLUSTERS ?= 2
CHAOS = go test -v -count=1 -timeout 0 -tags stack ./test/chaos/ -run Guarantees -upgrade=false $(if $(SEED),-seed $(SEED))

.PHONY: chaos chaos-recovery chaos-bugs test-engines

chaos: ## Inject 200 faults and check the guarantees (FAULTS=n SEED=n ONLY=regexp CLUSTERS=n)
	@$(ON_STACK) $(CHAOS) -faults $(FAULTS) -only '$(ONLY)' -clusters $(CLUSTERS) -round 50 -patience 5m

chaos-recovery: ## Lose each service and server three times, and print how long work took to resume
	@$(ON_STACK) $(CHAOS) -faults 24 -only '^kill|lose a|fail mysql over' -round 1

BUGS ?= unguarded-sweep no-ledger-check announce-before-commit delete-before-ack \
	poison-message trust-events unsealed-staging audit-after-commit stale-approval rollout-outlives-hotfix \
	list-keeps-its-tail include-unguarded
chaos-bugs: ## Check that the fault tests catch twelve deliberate bugs (BUGS=names)
	@$(ON_STACK) for bug in $(BUGS); do $(CHAOS) -bug $$bug -faults 2 -patience 40s || exit; done

test-engines: ## Run the store suite on MySQL 8.4 and on MariaDB (needs mariadbd)
	test/chaos/engine.sh 8.4.2
	test/chaos/engine.sh mariadbd
