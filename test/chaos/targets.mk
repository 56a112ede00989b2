FAULTS ?= 200
CHAOS = go test -v -count=1 -timeout 0 -tags stack ./test/chaos/ -run Guarantees $(if $(SEED),-seed $(SEED))

.PHONY: chaos chaos-recovery chaos-bugs test-engines

chaos: ## Inject 200 faults and check the guarantees (FAULTS=n SEED=n ONLY=regexp)
	@$(ON_STACK) $(CHAOS) -faults $(FAULTS) -only '$(ONLY)'

chaos-recovery: ## Kill each service three times, and print how long work took to resume
	@$(ON_STACK) $(CHAOS) -faults 12 -only '^kill' -together 1 -clusters 1

chaos-bugs: ## Check that the fault tests catch four deliberate bugs
	@$(ON_STACK) for bug in unguarded-sweep no-ledger-check announce-before-commit delete-before-ack; do \
		$(CHAOS) -bug $$bug -faults 3 || exit; done

test-engines: ## Run the store suite on MySQL 8.4 and on MariaDB (needs mariadbd)
	test/chaos/engine.sh 8.4.2
	test/chaos/engine.sh mariadbd
