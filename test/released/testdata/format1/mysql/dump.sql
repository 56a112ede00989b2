
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!50503 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
DROP TABLE IF EXISTS `callbacks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `callbacks` (
  `seq` bigint NOT NULL AUTO_INCREMENT,
  `ref` varbinary(36) NOT NULL,
  `url` text COLLATE utf8mb4_bin NOT NULL,
  `payload` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `epoch` bigint NOT NULL DEFAULT '0',
  `attempts` int NOT NULL DEFAULT '0',
  `due_at` bigint DEFAULT NULL,
  PRIMARY KEY (`seq`),
  KEY `callbacks_by_due` (`due_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `callbacks` WRITE;
/*!40000 ALTER TABLE `callbacks` DISABLE KEYS */;
/*!40000 ALTER TABLE `callbacks` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `config_item`;
/*!50001 DROP VIEW IF EXISTS `config_item`*/;
SET @saved_cs_client     = @@character_set_client;
/*!50503 SET character_set_client = utf8mb4 */;
/*!50001 CREATE VIEW `config_item` AS SELECT 
 1 AS `app`,
 1 AS `env`,
 1 AS `config_key`,
 1 AS `value`,
 1 AS `description`,
 1 AS `hot_reload`,
 1 AS `secret`,
 1 AS `version`*/;
SET character_set_client = @saved_cs_client;
DROP TABLE IF EXISTS `duties`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `duties` (
  `seq` bigint NOT NULL,
  `name` varbinary(32) NOT NULL,
  `epoch` bigint NOT NULL DEFAULT '0',
  `attempts` int NOT NULL DEFAULT '0',
  `due_at` bigint DEFAULT NULL,
  PRIMARY KEY (`seq`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `duties` WRITE;
/*!40000 ALTER TABLE `duties` DISABLE KEYS */;
INSERT INTO `duties` VALUES (1,0x6F7574626F78,3,1,1798278079590),(2,0x726574656E74696F6E,2,1,1798281667906);
/*!40000 ALTER TABLE `duties` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `import_namespaces`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `import_namespaces` (
  `import_seq` bigint NOT NULL,
  `ns` bigint NOT NULL,
  `named` tinyint(1) NOT NULL,
  `base` bigint NOT NULL,
  PRIMARY KEY (`import_seq`,`ns`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `import_namespaces` WRITE;
/*!40000 ALTER TABLE `import_namespaces` DISABLE KEYS */;
INSERT INTO `import_namespaces` VALUES (1,1,1,0),(1,2,1,0),(1,3,1,0),(1,4,1,0),(2,1,1,1),(3,1,1,2),(4,1,1,3),(5,4,1,1),(6,2,1,1),(7,3,1,1),(7,5,1,0);
/*!40000 ALTER TABLE `import_namespaces` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `imports`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `imports` (
  `seq` bigint NOT NULL AUTO_INCREMENT,
  `id` varbinary(36) NOT NULL,
  `kind` varbinary(16) NOT NULL,
  `status` varbinary(16) NOT NULL,
  `phase` varbinary(16) NOT NULL,
  `operator` varbinary(256) NOT NULL,
  `sender` varbinary(64) NOT NULL,
  `once_key` varbinary(64) DEFAULT NULL,
  `dry_run` tinyint(1) NOT NULL,
  `large` tinyint(1) NOT NULL,
  `spec` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `result` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `batches` int NOT NULL DEFAULT '0',
  `epoch` bigint NOT NULL DEFAULT '0',
  `attempts` int NOT NULL DEFAULT '0',
  `due_at` bigint DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `phase_at` bigint NOT NULL,
  `held_at` bigint DEFAULT NULL,
  `finished_at` bigint DEFAULT NULL,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `imports_by_id` (`id`),
  UNIQUE KEY `imports_by_once_key` (`once_key`),
  KEY `imports_by_phase` (`phase`,`sender`),
  KEY `imports_by_status` (`status`,`finished_at`),
  KEY `imports_by_due` (`due_at`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `imports` WRITE;
/*!40000 ALTER TABLE `imports` DISABLE KEYS */;
INSERT INTO `imports` VALUES (1,0x66316331343036332D626462632D343763642D616261652D626637666164633761346663,0x66696C65,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/f1c14063-bdbc-47cd-abae-bf7fadc7a4fc\"},\"fileName\":\"first.csv\",\"fingerprint\":\"9817652f7fd704c291c2b169605febc26f62471fb5aff44b7b115844b6ba0795\"}','{\"counts\":{\"total\":13,\"added\":13,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"plan\":\"plans/f1c14063-bdbc-47cd-abae-bf7fadc7a4fc.3\",\"scoped\":true}',7,4,0,NULL,1798278067884,1798278069308,1798278069236,1798278069304),(2,0x66353461663632652D653562342D343437312D393861362D383731303266373463373038,0x65646974,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{}}','{\"counts\":{\"total\":1,\"added\":0,\"updated\":1,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"scoped\":true}',0,1,0,NULL,1798278069322,1798278069325,NULL,1798278069322),(3,0x62396339303461312D356333392D343761642D613462372D643361316439376265376531,0x65646974,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{}}','{\"counts\":{\"total\":1,\"added\":0,\"updated\":0,\"deleted\":1,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"scoped\":true}',0,1,0,NULL,1798278069333,1798278069335,NULL,1798278069333),(4,0x65346534343030322D306139332D343063632D613837652D316236336464643063306266,0x66696C65,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,0x39616534376435323361363032313239333835313734643830376565376533646136363561366433376538393633636437663239663530653466653638383439,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/e4e44002-0a93-40cc-a87e-1b63ddd0c0bf\"},\"fileName\":\"second.csv\",\"fingerprint\":\"e2902531f21ca2690a4e06b9faf451ae5dc8a535128a2ae3ef763d0e29076a6f\"}','{\"counts\":{\"total\":4,\"added\":1,\"updated\":2,\"deleted\":1,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"plan\":\"plans/e4e44002-0a93-40cc-a87e-1b63ddd0c0bf.1\",\"scoped\":true}',2,2,0,NULL,1798278069347,1798278069385,1798278069362,1798278069383),(5,0x37656439643633642D396361362D343935312D383564312D623830326635393466386133,0x66696C65,0x505245564945574544,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,1,0,'{\"options\":{\"dryRun\":true,\"prune\":true},\"input\":{\"file\":\"uploads/7ed9d63d-9ca6-4951-85d1-b802f594f8a3\"},\"fileName\":\"preview.csv\",\"fingerprint\":\"871ee35227204b31b0cd885230acb7955b327e8b0756c456165e2cd1cd9fb19a\"}','{\"counts\":{\"total\":4,\"added\":1,\"updated\":1,\"deleted\":1,\"unchanged\":1,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":1},\"plan\":\"plans/7ed9d63d-9ca6-4951-85d1-b802f594f8a3.1\",\"scoped\":true}',2,2,0,NULL,1798278069395,1798278069416,NULL,1798278069415),(6,0x37303066663935392D393463332D343231612D623337622D376637333338343236633766,0x66696C65,0x4641494C4544,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/700ff959-94c3-421a-b37b-7f7338426c7f\"},\"fileName\":\"failed.csv\",\"fingerprint\":\"0850218b81aa5a019ba93a53341f8b6d587389542b1a356ef16ef3bb2029b90d\"}','{\"counts\":{\"total\":5,\"added\":0,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":1,\"failed\":4,\"pruned\":0},\"errors\":[{\"row\":3,\"app\":\"mail\",\"env\":\"prod\",\"key\":\"retries\",\"field\":\"hotReload\",\"code\":\"invalid_boolean\",\"message\":\"hotReload must be true or false (also yes/no, y/n, 1/0, 是/否), or empty\"},{\"row\":4,\"app\":\"mail\",\"env\":\"prod\",\"key\":\"relay.login\",\"field\":\"value\",\"code\":\"rule_enum\",\"message\":\"a rule says that the value must be one of allowed\",\"params\":{\"want\":\"allowed\"}},{\"row\":5,\"app\":\"mail\",\"env\":\"prod\",\"key\":\"relay.host\",\"field\":\"dependsOn\",\"code\":\"dependency_failed\",\"message\":\"the row depends on relay.login, which failed on row 4; fix that row first\",\"params\":{\"dependency\":\"relay.login\",\"row\":\"4\"}},{\"row\":6,\"app\":\"mail\",\"env\":\"prod\",\"key\":\"footer\",\"field\":\"dependsOn\",\"code\":\"dependency_missing\",\"message\":\"the row depends on no.such.key, which will not exist after this import; add it, or remove the dependency\",\"params\":{\"dependency\":\"no.such.key\"}}],\"errorMessage\":\"4 of 5 rows failed, so nothing was published\",\"plan\":\"plans/700ff959-94c3-421a-b37b-7f7338426c7f.1\",\"linked\":true,\"scoped\":true}',1,2,0,NULL,1798278069426,1798278069437,NULL,1798278069436),(7,0x30366562663136362D323562612D346335392D396639332D396262326464353861386266,0x66696C65,0x52554E4E494E47,0x73746167696E67,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/06ebf166-25ba-4c59-9f93-9bb2dd58a8bf\"},\"fileName\":\"cutoff.csv\",\"fingerprint\":\"a210a8c645d7626b699e454f7d002631e823de9aa5514a98b4c83e25e95ffcab\"}','{\"counts\":{\"total\":6,\"added\":4,\"updated\":1,\"deleted\":1,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"plan\":\"plans/06ebf166-25ba-4c59-9f93-9bb2dd58a8bf.1\",\"scoped\":true}',3,1,1,1798278079623,1798278069611,1798278069694,1798278069681,NULL);
/*!40000 ALTER TABLE `imports` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `ledger`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `ledger` (
  `import_seq` bigint NOT NULL,
  `batch` int NOT NULL,
  `failure` mediumtext COLLATE utf8mb4_bin,
  PRIMARY KEY (`import_seq`,`batch`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `ledger` WRITE;
/*!40000 ALTER TABLE `ledger` DISABLE KEYS */;
INSERT INTO `ledger` VALUES (1,0,NULL),(1,1,NULL),(1,2,NULL),(1,3,NULL),(1,4,NULL),(1,5,NULL),(1,6,NULL),(4,0,NULL),(4,1,NULL),(7,0,NULL);
/*!40000 ALTER TABLE `ledger` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `namespace_queue`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `namespace_queue` (
  `ns` bigint NOT NULL,
  `import_seq` bigint NOT NULL,
  PRIMARY KEY (`ns`,`import_seq`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `namespace_queue` WRITE;
/*!40000 ALTER TABLE `namespace_queue` DISABLE KEYS */;
INSERT INTO `namespace_queue` VALUES (3,7),(5,7);
/*!40000 ALTER TABLE `namespace_queue` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `namespaces`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `namespaces` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `app` varbinary(256) NOT NULL,
  `env` varbinary(128) NOT NULL,
  `revision` bigint NOT NULL DEFAULT '0',
  `floor_revision` bigint NOT NULL DEFAULT '0',
  `holder` bigint DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `namespaces_by_name` (`app`,`env`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `namespaces` WRITE;
/*!40000 ALTER TABLE `namespaces` DISABLE KEYS */;
INSERT INTO `namespaces` VALUES (1,0x62696C6C696E67,0x70726F64,4,0,NULL),(2,0x6D61696C,0x70726F64,1,0,NULL),(3,0x736561726368,0x70726F64,1,0,7),(4,0x73686F70,0x70726F64,1,0,NULL),(5,0x736561726368,0x73746167696E67,0,0,7);
/*!40000 ALTER TABLE `namespaces` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `outbox`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `outbox` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `topic` varbinary(32) NOT NULL,
  `ns` bigint NOT NULL DEFAULT '0',
  `rev` bigint NOT NULL DEFAULT '0',
  `ref` varbinary(36) NOT NULL,
  `message_key` varbinary(1024) NOT NULL DEFAULT '',
  `payload` mediumtext COLLATE utf8mb4_bin,
  `traceparent` varbinary(64) NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=18 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `outbox` WRITE;
/*!40000 ALTER TABLE `outbox` DISABLE KEYS */;
/*!40000 ALTER TABLE `outbox` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `revisions`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `revisions` (
  `ns` bigint NOT NULL,
  `rev` bigint NOT NULL,
  `import_id` varbinary(36) NOT NULL,
  `operator` varbinary(256) NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`ns`,`rev`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `revisions` WRITE;
/*!40000 ALTER TABLE `revisions` DISABLE KEYS */;
INSERT INTO `revisions` VALUES (1,1,0x66316331343036332D626462632D343763642D616261652D626637666164633761346663,0x61646D696E,1798278069306),(1,2,0x66353461663632652D653562342D343437312D393861362D383731303266373463373038,0x61646D696E,1798278069325),(1,3,0x62396339303461312D356333392D343761642D613462372D643361316439376265376531,0x61646D696E,1798278069335),(1,4,0x65346534343030322D306139332D343063632D613837652D316236336464643063306266,0x61646D696E,1798278069384),(2,1,0x66316331343036332D626462632D343763642D616261652D626637666164633761346663,0x61646D696E,1798278069306),(3,1,0x66316331343036332D626462632D343763642D616261652D626637666164633761346663,0x61646D696E,1798278069306),(4,1,0x66316331343036332D626462632D343763642D616261652D626637666164633761346663,0x61646D696E,1798278069306);
/*!40000 ALTER TABLE `revisions` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `schema_migrations`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `schema_migrations` (
  `id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `schema_migrations` WRITE;
/*!40000 ALTER TABLE `schema_migrations` DISABLE KEYS */;
INSERT INTO `schema_migrations` VALUES (1,0,1,'2026-12-26 09:41:07'),(2,1,1,'2026-12-26 09:41:07'),(3,2,1,'2026-12-26 09:41:07'),(4,3,1,'2026-12-26 09:41:07');
/*!40000 ALTER TABLE `schema_migrations` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `tasks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `tasks` (
  `seq` bigint NOT NULL AUTO_INCREMENT,
  `id` varbinary(36) NOT NULL,
  `status` varbinary(16) NOT NULL,
  `operator` varbinary(256) NOT NULL,
  `once_key` varbinary(64) DEFAULT NULL,
  `request` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `spec` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `result` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `epoch` bigint NOT NULL DEFAULT '0',
  `attempts` int NOT NULL DEFAULT '0',
  `due_at` bigint DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `finished_at` bigint DEFAULT NULL,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `tasks_by_id` (`id`),
  UNIQUE KEY `tasks_by_once_key` (`once_key`),
  KEY `tasks_by_operator` (`operator`,`seq`),
  KEY `tasks_by_due` (`due_at`),
  KEY `tasks_by_finish` (`finished_at`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `tasks` WRITE;
/*!40000 ALTER TABLE `tasks` DISABLE KEYS */;
INSERT INTO `tasks` VALUES (1,0x35663039316630312D333331342D343865342D383238302D393662373661643666656366,0x53554343455353,0x61646D696E,NULL,'{\"reportCode\":\"CONFIG_ITEMS\",\"format\":\"csv\",\"filters\":{\"app\":\"billing\"}}','{\"reportCode\":\"CONFIG_ITEMS\",\"format\":\"csv\",\"signingKey\":\"NALHZVVHE72JUIKTXFF554C25G\"}','{\"progress\":100,\"rows\":5,\"blob\":\"exports/5f091f01-3314-48e4-8280-96b76ad6fecf.1\",\"fileName\":\"CONFIG_ITEMS-20261226-094109.csv\",\"bytes\":342}',2,1,NULL,1798278069444,1798278069460);
/*!40000 ALTER TABLE `tasks` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `trims`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `trims` (
  `id` bigint NOT NULL,
  `revision` bigint NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `trims` WRITE;
/*!40000 ALTER TABLE `trims` DISABLE KEYS */;
/*!40000 ALTER TABLE `trims` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `versions`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `versions` (
  `ns` bigint NOT NULL,
  `rev` bigint NOT NULL,
  `k` varbinary(1020) NOT NULL,
  `value` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `description` varchar(1024) COLLATE utf8mb4_bin NOT NULL,
  `hot_reload` tinyint(1) NOT NULL,
  `secret` tinyint(1) NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  `replaces` bigint NOT NULL,
  PRIMARY KEY (`ns`,`rev`,`k`),
  KEY `versions_by_key` (`ns`,`k`,`rev`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `versions` WRITE;
/*!40000 ALTER TABLE `versions` DISABLE KEYS */;
INSERT INTO `versions` VALUES (1,1,0x64622E70617373776F7264,'first-password','',0,1,0,0),(1,1,0x6772656574696E67,'你好, \"world\"','问候语',0,0,0,0),(1,1,0x6C65676163792E666C6167,'on','',0,0,0,0),(1,1,0x706F6F6C2E73697A65,'10','Connections',1,0,0,0),(1,1,0x736D74702E6C6F67696E,'open-at-first','',0,0,0,0),(1,1,0x7461782E72617465,'0.20','VAT',1,0,0,0),(1,2,0x736D74702E6C6F67696E,'secret-now','',0,1,0,1),(1,3,0x6C65676163792E666C6167,'','',0,0,1,1),(1,4,0x63616368652E74746C,'60s','',1,0,0,0),(1,4,0x64622E70617373776F7264,'second-password','',0,1,0,1),(1,4,0x706F6F6C2E73697A65,'20','More connections',0,0,0,1),(1,4,0x7461782E72617465,'','',0,0,1,1),(2,1,0x73656E646572,'noreply','',0,0,0,0),(3,1,0x7265706C69636173,'1','',0,0,0,0),(3,1,0x7374616C65,'yes','',0,0,0,0),(3,2,0x616E616C797A6572,'standard','',0,0,0,0),(3,2,0x7265706C69636173,'3','Copies',1,0,0,1),(4,1,0x62616E6E6572,'hello','',0,0,0,0),(4,1,0x63757272656E6379,'EUR','',0,0,0,0),(4,1,0x6F6C642E7468656D65,'dark','',0,0,0,0),(4,1,0x706167652E73697A65,'20','',0,0,0,0);
/*!40000 ALTER TABLE `versions` ENABLE KEYS */;
UNLOCK TABLES;
/*!50001 DROP VIEW IF EXISTS `config_item`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_0900_ai_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`sluice`@`127.0.0.1` SQL SECURITY INVOKER */
/*!50001 VIEW `config_item` AS select (convert(`n`.`app` using utf8mb4) collate utf8mb4_bin) AS `app`,(convert(`n`.`env` using utf8mb4) collate utf8mb4_bin) AS `env`,(convert(`v`.`k` using utf8mb4) collate utf8mb4_bin) AS `config_key`,(case when `v`.`secret` then NULL else `v`.`value` end) AS `value`,`v`.`description` AS `description`,`v`.`hot_reload` AS `hot_reload`,`v`.`secret` AS `secret`,`v`.`rev` AS `version` from (((select `p`.`ns` AS `ns`,`p`.`k` AS `k`,max(`p`.`rev`) AS `rev` from (`versions` `p` join `namespaces` `c` on((`c`.`id` = `p`.`ns`))) where (`p`.`rev` <= `c`.`revision`) group by `p`.`ns`,`p`.`k`) `m` join `versions` `v` on(((`v`.`ns` = `m`.`ns`) and (`v`.`rev` = `m`.`rev`) and (`v`.`k` = `m`.`k`)))) join `namespaces` `n` on((`n`.`id` = `m`.`ns`))) where (0 = `v`.`deleted`) */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

