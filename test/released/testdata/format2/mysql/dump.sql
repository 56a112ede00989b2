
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
DROP TABLE IF EXISTS `audit`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `audit` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `created_at` bigint NOT NULL,
  `principal` varbinary(256) NOT NULL,
  `action` varbinary(32) NOT NULL,
  `app` varbinary(256) NOT NULL,
  `env` varbinary(128) NOT NULL,
  `k` varbinary(1020) NOT NULL,
  `rev` bigint NOT NULL,
  `ref` varbinary(36) NOT NULL,
  `detail` text COLLATE utf8mb4_bin NOT NULL,
  `once_key` varbinary(64) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `audit_by_once_key` (`once_key`),
  KEY `audit_by_time` (`created_at`),
  KEY `audit_by_principal` (`principal`,`created_at`),
  KEY `audit_by_action` (`action`,`created_at`),
  KEY `audit_by_app` (`app`,`created_at`)
) ENGINE=InnoDB AUTO_INCREMENT=22 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `audit` WRITE;
/*!40000 ALTER TABLE `audit` DISABLE KEYS */;
INSERT INTO `audit` VALUES (1,1798674744837,'',0x73657474696E6773,'','',0x6F696463,0,'','digest=37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570',0x31633764613539326434313938353137356166623362323061373831336538643037623664663039333230626632613830636364303032633662636433343938),(2,1798674744838,'',0x73657474696E6773,'','',0x7072696E636970616C73,0,'','digest=df74d4708c83e84a767ef48b127ae4a66fb5b4de353c4d0e64c33b82ae84a026',0x34313336343964613334653961396261666431626136323134613931653938343865393865373332313338666332383832616431633636396465386531663030),(3,1798674744838,'',0x73657474696E6773,'','',0x70726F74656374,0,'','digest=5c8e0ff5f0b351e3ab21b1e3193316eb7b32c4fc4c434f3962fc25a2cd29f006',0x36656363313537386465663538313636613037353138623065386466383965383663376332306238363266626261346161653038366537313139613366643330),(4,1798674744839,'',0x73657474696E6773,'','',0x7265706F727473,0,'','digest=37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570',0x36333365333530343336303464393936396336336230633562323637623762653864366136316364313033326266313937653165613233396438363935376665),(5,1798674744839,'',0x73657474696E6773,'','',0x72756C6573,0,'','digest=e1ba5ec0e16ab06a4f7b5110640d792aedaa8f006f314f416afe5f13946025c6',0x63663465623839366463656139386635643935386262373831336530373466396532663065623138316639653462333730643261326536623938623462323564),(6,1798674745128,0x61646D696E,0x6368616E6765,0x62696C6C696E67,0x70726F64,'',1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,'kind=file',NULL),(7,1798674745128,0x61646D696E,0x6368616E6765,0x6D61696C,0x70726F64,'',1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,'kind=file',NULL),(8,1798674745128,0x61646D696E,0x6368616E6765,0x736561726368,0x70726F64,'',1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,'kind=file',NULL),(9,1798674745128,0x61646D696E,0x6368616E6765,0x73686F70,0x70726F64,'',1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,'kind=file',NULL),(13,1798674745145,0x61646D696E,0x6368616E6765,0x62696C6C696E67,0x70726F64,0x736D74702E6C6F67696E,2,0x65326630336135342D323063622D343361362D393263642D653834346431616534373166,'kind=edit',NULL),(14,1798674745155,0x61646D696E,0x6368616E6765,0x62696C6C696E67,0x70726F64,0x6C65676163792E666C6167,3,0x38396466636237362D663733612D343238652D623663302D373062306161353964323633,'kind=edit',NULL),(15,1798674745177,0x61646D696E,0x6368616E6765,0x62696C6C696E67,0x70726F64,'',4,0x62303661616266612D666364642D346537382D623532362D653061636437376162323731,'kind=file',NULL),(16,1798674745213,0x61646D696E,0x70726F706F7365,0x7061796D656E7473,0x70726F64,'',0,0x66306264363732322D383635622D343436362D613630312D303637356636616132616531,'author=admin round=1 needed=1',NULL),(17,1798674745230,0x61646D696E,0x70726F706F7365,0x7061796D656E7473,0x70726F64,'',0,0x33313336396364312D313839612D346365662D383139332D646364616334373839633064,'author=admin round=1 needed=1',NULL),(18,1798674745240,0x61646D696E,0x6368616E6765,0x6C6567616379,0x70726F64,0x6D6F6465,1,0x30343264346262392D343766322D343763302D613965302D396135386564343430626537,'kind=edit',NULL),(19,1798674745257,0x61646D696E,0x6170706C79,0x6C6567616379,0x70726F64,'',0,0x65646261306238662D643734362D343465642D623062642D613432386435376233313537,'author=admin',NULL),(20,1798674745268,0x61646D696E,0x6368616E6765,0x6C6567616379,0x70726F64,'',2,0x65646261306238662D643734362D343465642D623062642D613432386435376233313537,'kind=retirement',NULL),(21,1798674745281,0x61646D696E,0x6578706F7274,'','','',0,0x38616231383932382D343434362D343631612D396631372D663263303238613635663338,'report=CONFIG_ITEMS format=csv unmasked=false filters={\"app\":[\"billing\"]}',NULL);
/*!40000 ALTER TABLE `audit` ENABLE KEYS */;
UNLOCK TABLES;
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
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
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
DROP TABLE IF EXISTS `data_keys`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `data_keys` (
  `id` bigint NOT NULL,
  `for_values` blob NOT NULL,
  `for_streams` blob NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `data_keys` WRITE;
/*!40000 ALTER TABLE `data_keys` DISABLE KEYS */;
INSERT INTO `data_keys` VALUES (1,0x129F0160C364F7872F878081A7050F0864FBCBD029811659F6A89BFD3E0D0F8F83A0C9890B7C2B4C0782167EA2EBB5CBB9643FD0DE1C4916A85CC388CFD865B0587DD171FBAC20894FB9BDFB0AD5DEDADEEB3929E31D1DA6C0BD7A276C6C10528E098A442088C9A17BC6A19B6D5DC7307107D2EFB2523A3CA5AC7202A717046DBB2638AF7A398C256BF1CFA6C441C3E3EEF79685CB9BCC15F13DDD4AF0D646A8EA95,0x12AA01A751DE656627AAFAEAC6DEF29249463127AF586A7EC0B5E69B6636BCF2E8A36B9DFB5DEC1A6668CEB565FC43B6BEF0FBC3BCB649584667B6E186AB0E86324810AAFA10980CEBD5E53B9232355349CDCE41F8B41E18D43825DAA15BEDCAFBA1696B4CA161B773F20C21C3634D37654304E016139B93803CDE5509F1E63A42EFE25713CE2F66094AFA03B913356EA0E992F279EA5CEC400969272092CF3FC2F358B1273A51891380D7428B);
/*!40000 ALTER TABLE `data_keys` ENABLE KEYS */;
UNLOCK TABLES;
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
INSERT INTO `duties` VALUES (1,0x6F7574626F78,3,1,1798674755380),(2,0x726574656E74696F6E,2,1,1798678344855);
/*!40000 ALTER TABLE `duties` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `export_needs`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `export_needs` (
  `blob_key` varbinary(128) NOT NULL,
  `needs` longtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`blob_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `export_needs` WRITE;
/*!40000 ALTER TABLE `export_needs` DISABLE KEYS */;
INSERT INTO `export_needs` VALUES (0x6578706F7274732F38616231383932382D343434362D343631612D396631372D6632633032386136356633382E31,'{\"limits\":{\"app\":[\"billing\"]},\"covered\":[{\"App\":\"billing\",\"Env\":\"prod\"}]}');
/*!40000 ALTER TABLE `export_needs` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `heads`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `heads` (
  `ns` bigint NOT NULL,
  `k` varbinary(1020) NOT NULL,
  `rev` bigint NOT NULL,
  PRIMARY KEY (`ns`,`k`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `heads` WRITE;
/*!40000 ALTER TABLE `heads` DISABLE KEYS */;
INSERT INTO `heads` VALUES (1,0x63616368652E74746C,4),(1,0x64622E70617373776F7264,4),(1,0x6772656574696E67,1),(1,0x6C65676163792E666C6167,3),(1,0x706F6F6C2E73697A65,4),(1,0x736D74702E6C6F67696E,2),(1,0x7461782E72617465,4),(6,0x6D6F6465,2);
/*!40000 ALTER TABLE `heads` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `import_credits`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `import_credits` (
  `import_id` varbinary(36) NOT NULL,
  `author` varbinary(256) NOT NULL,
  `approvers` text COLLATE utf8mb4_bin NOT NULL,
  `reason` text COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`import_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `import_credits` WRITE;
/*!40000 ALTER TABLE `import_credits` DISABLE KEYS */;
INSERT INTO `import_credits` VALUES (0x33313336396364312D313839612D346365662D383139332D646364616334373839633064,0x61646D696E,'',''),(0x66306264363732322D383635622D343436362D613630312D303637356636616132616531,0x61646D696E,'','');
/*!40000 ALTER TABLE `import_credits` ENABLE KEYS */;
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
INSERT INTO `import_namespaces` VALUES (1,1,1,0),(1,2,1,0),(1,3,1,0),(1,4,1,0),(2,1,1,1),(3,1,1,2),(4,1,1,3),(5,4,1,1),(6,2,1,1),(7,5,1,0),(8,5,1,0),(9,6,1,0),(10,6,1,1),(11,3,1,1),(11,7,1,0);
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
  `actor` mediumblob,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `imports_by_id` (`id`),
  UNIQUE KEY `imports_by_once_key` (`once_key`),
  KEY `imports_by_phase` (`phase`,`sender`),
  KEY `imports_by_status` (`status`,`finished_at`),
  KEY `imports_by_due` (`due_at`),
  KEY `imports_by_operator` (`phase`,`operator`,`due_at`)
) ENGINE=InnoDB AUTO_INCREMENT=12 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `imports` WRITE;
/*!40000 ALTER TABLE `imports` DISABLE KEYS */;
INSERT INTO `imports` VALUES (1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,0x66696C65,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/e763c827-6e07-4409-bc95-1c8c55393ea0\"},\"fileName\":\"first.csv\"}','{\"counts\":{\"total\":13,\"added\":13,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"plan\":\"plans/e763c827-6e07-4409-bc95-1c8c55393ea0.1\",\"scoped\":true}',7,2,0,NULL,1798674744857,1798674745131,1798674745092,1798674745127,NULL),(2,0x65326630336135342D323063622D343361362D393263642D653834346431616534373166,0x65646974,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{}}','{\"counts\":{\"total\":1,\"added\":0,\"updated\":1,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"scoped\":true}',0,0,0,NULL,1798674745140,1798674745140,NULL,1798674745140,NULL),(3,0x38396466636237362D663733612D343238652D623663302D373062306161353964323633,0x65646974,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{}}','{\"counts\":{\"total\":1,\"added\":0,\"updated\":0,\"deleted\":1,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"scoped\":true}',0,0,0,NULL,1798674745150,1798674745150,NULL,1798674745150,NULL),(4,0x62303661616266612D666364642D346537382D623532362D653061636437376162323731,0x66696C65,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,0x39616534376435323361363032313239333835313734643830376565376533646136363561366433376538393633636437663239663530653466653638383439,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/b06aabfa-fcdd-4e78-b526-e0acd77ab271\"},\"fileName\":\"second.csv\",\"fingerprint\":\"sealed:AP9zbHVpY2Utc2VhbGVkLTEAAfy/btDWzMvS1zOve9u0z4OmZal+wzCcDjwImOyp7Xs2IdpB+Gpc2eMTgHQqWRg+7Qqx06t19OW669Vsbo+8G1CtOzrMJ26oyY+NfAlQ2ufpxSW6/+D32k1mye7Qs4DOJnCTxhEzwYynjytsbw\"}','{\"counts\":{\"total\":4,\"added\":1,\"updated\":2,\"deleted\":1,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"plan\":\"plans/b06aabfa-fcdd-4e78-b526-e0acd77ab271.1\",\"scoped\":true}',2,2,0,NULL,1798674745159,1798674745178,1798674745167,1798674745176,NULL),(5,0x38373432306531622D323830642D343862632D613330642D343163316562626662373831,0x66696C65,0x505245564945574544,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,1,0,'{\"options\":{\"dryRun\":true,\"prune\":true},\"input\":{\"file\":\"uploads/87420e1b-280d-48bc-a30d-41c1ebbfb781\"},\"fileName\":\"preview.csv\"}','{\"counts\":{\"total\":4,\"added\":1,\"updated\":1,\"deleted\":1,\"unchanged\":1,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":1},\"plan\":\"plans/87420e1b-280d-48bc-a30d-41c1ebbfb781.1\",\"scoped\":true}',2,2,0,NULL,1798674745184,1798674745190,NULL,1798674745190,NULL),(6,0x38313564643662312D353637312D343763662D386461382D316166323564616462326639,0x66696C65,0x4641494C4544,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/815dd6b1-5671-47cf-8da8-1af25dadb2f9\"},\"fileName\":\"failed.csv\"}','{\"counts\":{\"total\":5,\"added\":0,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":1,\"failed\":4,\"pruned\":0},\"errors\":[{\"row\":3,\"app\":\"mail\",\"env\":\"prod\",\"key\":\"retries\",\"field\":\"hotReload\",\"code\":\"invalid_boolean\",\"message\":\"hotReload must be true or false (also yes/no, y/n, 1/0, 是/否), or empty\"},{\"row\":4,\"app\":\"mail\",\"env\":\"prod\",\"key\":\"relay.login\",\"field\":\"value\",\"code\":\"rule_enum\",\"message\":\"a rule says that the value must be one of allowed\",\"params\":{\"want\":\"allowed\"}},{\"row\":5,\"app\":\"mail\",\"env\":\"prod\",\"key\":\"relay.host\",\"field\":\"dependsOn\",\"code\":\"dependency_failed\",\"message\":\"the row depends on relay.login, which failed on row 4; fix that row first\",\"params\":{\"dependency\":\"relay.login\",\"row\":\"4\"}},{\"row\":6,\"app\":\"mail\",\"env\":\"prod\",\"key\":\"footer\",\"field\":\"dependsOn\",\"code\":\"dependency_missing\",\"message\":\"the row depends on no.such.key, which will not exist after this import; add it, or remove the dependency\",\"params\":{\"dependency\":\"no.such.key\"}}],\"errorMessage\":\"4 of 5 rows failed, so nothing was published\",\"said\":[{\"code\":\"rows_failed\",\"text\":\"4 of 5 rows failed, so nothing was published\",\"params\":[\"1\",\"4\",\"2\",\"5\"]}],\"plan\":\"plans/815dd6b1-5671-47cf-8da8-1af25dadb2f9.1\",\"linked\":true,\"scoped\":true}',1,2,0,NULL,1798674745196,1798674745202,NULL,1798674745201,NULL),(7,0x66306264363732322D383635622D343436362D613630312D303637356636616132616531,0x66696C65,0x50524F504F534544,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/f0bd6722-865b-4466-a601-0675f6aa2ae1\"},\"fileName\":\"proposal.csv\",\"proposal\":{\"plan\":\"plans/f0bd6722-865b-4466-a601-0675f6aa2ae1.1\",\"round\":1,\"needed\":1}}','{\"counts\":{\"total\":2,\"added\":2,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"warnings\":[\"unknown columns are ignored: \\\"owner\\\"\"],\"said\":[{\"code\":\"unknown_columns\",\"text\":\"unknown columns are ignored: \\\"owner\\\"\",\"params\":[\"1\",\"\\\"owner\\\"\"]}],\"plan\":\"plans/f0bd6722-865b-4466-a601-0675f6aa2ae1.1\",\"scoped\":true}',1,2,0,NULL,1798674745207,1798674745213,NULL,1798674745211,NULL),(8,0x33313336396364312D313839612D346365662D383139332D646364616334373839633064,0x65646974,0x50524F504F534544,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"items\":\"uploads/31369cd1-189a-4cef-8193-dcdac4789c0d\"},\"proposal\":{\"plan\":\"plans/31369cd1-189a-4cef-8193-dcdac4789c0d.1\",\"round\":1,\"needed\":1}}','{\"counts\":{\"total\":1,\"added\":1,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"plan\":\"plans/31369cd1-189a-4cef-8193-dcdac4789c0d.1\",\"scoped\":true}',1,2,0,NULL,1798674745220,1798674745231,NULL,1798674745229,NULL),(9,0x30343264346262392D343766322D343763302D613965302D396135386564343430626537,0x65646974,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{}}','{\"counts\":{\"total\":1,\"added\":1,\"updated\":0,\"deleted\":0,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"scoped\":true}',0,0,0,NULL,1798674745239,1798674745239,NULL,1798674745239,NULL),(10,0x65646261306238662D643734362D343465642D623062642D613432386435376233313537,0x7265746972656D656E74,0x53554343455353,0x646F6E65,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"retirement\":{\"app\":\"legacy\"}}}','{\"counts\":{\"total\":1,\"added\":0,\"updated\":0,\"deleted\":1,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"plan\":\"plans/edba0b8f-d746-44ed-b0bd-a428d57b3157.1\",\"scoped\":true}',1,5,0,NULL,1798674745244,1798674745269,1798674745262,1798674745267,NULL),(11,0x64656432396130392D393532302D343437322D393639342D613161323663396166306139,0x66696C65,0x52554E4E494E47,0x73746167696E67,0x61646D696E,0x66333837633361306637383663343030376663393931326439633831386532323165666665383831313134333833376433666266636663663364306262623063,NULL,0,0,'{\"options\":{},\"input\":{\"file\":\"uploads/ded29a09-9520-4472-9694-a1a26c9af0a9\"},\"fileName\":\"cutoff.csv\"}','{\"counts\":{\"total\":6,\"added\":4,\"updated\":1,\"deleted\":1,\"unchanged\":0,\"skipped\":0,\"notApplied\":0,\"failed\":0,\"pruned\":0},\"plan\":\"plans/ded29a09-9520-4472-9694-a1a26c9af0a9.1\",\"scoped\":true}',3,1,1,1798674755386,1798674745382,1798674745408,1798674745403,NULL,NULL);
/*!40000 ALTER TABLE `imports` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `instances`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `instances` (
  `tracker` varbinary(36) NOT NULL,
  `id` varbinary(32) NOT NULL,
  `app` varbinary(256) NOT NULL,
  `env` varbinary(128) NOT NULL,
  `revision` bigint NOT NULL,
  `name` varbinary(128) NOT NULL,
  `principal` varbinary(256) NOT NULL,
  `client` varbinary(32) NOT NULL,
  `reads_app` varbinary(256) NOT NULL,
  `reads_envs` varbinary(512) NOT NULL,
  PRIMARY KEY (`tracker`,`id`,`app`,`env`),
  KEY `instances_by_namespace` (`app`,`env`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `instances` WRITE;
/*!40000 ALTER TABLE `instances` DISABLE KEYS */;
/*!40000 ALTER TABLE `instances` ENABLE KEYS */;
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
INSERT INTO `ledger` VALUES (1,0,NULL),(1,1,NULL),(1,2,NULL),(1,3,NULL),(1,4,NULL),(1,5,NULL),(1,6,NULL),(4,0,NULL),(4,1,NULL),(10,0,NULL),(11,0,NULL);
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
INSERT INTO `namespace_queue` VALUES (3,11),(7,11);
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
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `namespaces` WRITE;
/*!40000 ALTER TABLE `namespaces` DISABLE KEYS */;
INSERT INTO `namespaces` VALUES (1,0x62696C6C696E67,0x70726F64,4,0,NULL),(2,0x6D61696C,0x70726F64,1,0,NULL),(3,0x736561726368,0x70726F64,1,0,11),(4,0x73686F70,0x70726F64,1,0,NULL),(5,0x7061796D656E7473,0x70726F64,0,0,NULL),(6,0x6C6567616379,0x70726F64,2,0,NULL),(7,0x736561726368,0x73746167696E67,0,0,11);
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
) ENGINE=InnoDB AUTO_INCREMENT=25 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `outbox` WRITE;
/*!40000 ALTER TABLE `outbox` DISABLE KEYS */;
/*!40000 ALTER TABLE `outbox` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `proposal_namespaces`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `proposal_namespaces` (
  `import_seq` bigint NOT NULL,
  `ns` bigint NOT NULL,
  PRIMARY KEY (`import_seq`,`ns`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `proposal_namespaces` WRITE;
/*!40000 ALTER TABLE `proposal_namespaces` DISABLE KEYS */;
INSERT INTO `proposal_namespaces` VALUES (7,5),(8,5);
/*!40000 ALTER TABLE `proposal_namespaces` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `recovery`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `recovery` (
  `id` bigint NOT NULL,
  `revision` bigint NOT NULL DEFAULT '0',
  `ref` varbinary(36) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `recovery` WRITE;
/*!40000 ALTER TABLE `recovery` DISABLE KEYS */;
/*!40000 ALTER TABLE `recovery` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `retirements`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `retirements` (
  `ns` bigint NOT NULL,
  `revision` bigint NOT NULL,
  PRIMARY KEY (`ns`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `retirements` WRITE;
/*!40000 ALTER TABLE `retirements` DISABLE KEYS */;
INSERT INTO `retirements` VALUES (6,2);
/*!40000 ALTER TABLE `retirements` ENABLE KEYS */;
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
  PRIMARY KEY (`ns`,`rev`),
  KEY `revisions_by_time` (`created_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `revisions` WRITE;
/*!40000 ALTER TABLE `revisions` DISABLE KEYS */;
INSERT INTO `revisions` VALUES (1,1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,0x61646D696E,1798674745127),(1,2,0x65326630336135342D323063622D343361362D393263642D653834346431616534373166,0x61646D696E,1798674745140),(1,3,0x38396466636237362D663733612D343238652D623663302D373062306161353964323633,0x61646D696E,1798674745150),(1,4,0x62303661616266612D666364642D346537382D623532362D653061636437376162323731,0x61646D696E,1798674745176),(2,1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,0x61646D696E,1798674745127),(3,1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,0x61646D696E,1798674745127),(4,1,0x65373633633832372D366530372D343430392D626339352D316338633535333933656130,0x61646D696E,1798674745127),(6,1,0x30343264346262392D343766322D343763302D613965302D396135386564343430626537,0x61646D696E,1798674745239),(6,2,0x65646261306238662D643734362D343465642D623062642D613432386435376233313537,0x61646D696E,1798674745267);
/*!40000 ALTER TABLE `revisions` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `rollbacks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `rollbacks` (
  `import_id` varbinary(36) NOT NULL,
  `rollback_seq` bigint NOT NULL,
  PRIMARY KEY (`import_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `rollbacks` WRITE;
/*!40000 ALTER TABLE `rollbacks` DISABLE KEYS */;
/*!40000 ALTER TABLE `rollbacks` ENABLE KEYS */;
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
) ENGINE=InnoDB AUTO_INCREMENT=14 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `schema_migrations` WRITE;
/*!40000 ALTER TABLE `schema_migrations` DISABLE KEYS */;
INSERT INTO `schema_migrations` VALUES (1,0,1,'2026-12-30 23:52:24'),(2,1,1,'2026-12-30 23:52:24'),(3,2,1,'2026-12-30 23:52:24'),(4,3,1,'2026-12-30 23:52:24'),(5,4,1,'2026-12-30 23:52:24'),(6,5,1,'2026-12-30 23:52:24'),(7,6,1,'2026-12-30 23:52:24'),(8,7,1,'2026-12-30 23:52:24'),(9,8,1,'2026-12-30 23:52:24'),(10,9,1,'2026-12-30 23:52:24'),(11,10,1,'2026-12-30 23:52:24'),(12,11,1,'2026-12-30 23:52:24'),(13,12,1,'2026-12-30 23:52:24');
/*!40000 ALTER TABLE `schema_migrations` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sealing_queue`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sealing_queue` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `ns` bigint NOT NULL,
  `rev` bigint NOT NULL,
  `k` varbinary(1020) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `sealing_queue_by_revision` (`ns`,`rev`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sealing_queue` WRITE;
/*!40000 ALTER TABLE `sealing_queue` DISABLE KEYS */;
/*!40000 ALTER TABLE `sealing_queue` ENABLE KEYS */;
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
  `actor` mediumblob,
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
INSERT INTO `tasks` VALUES (1,0x38616231383932382D343434362D343631612D396631372D663263303238613635663338,0x53554343455353,0x61646D696E,NULL,'{\"reportCode\":\"CONFIG_ITEMS\",\"format\":\"csv\",\"filters\":{\"app\":\"billing\"}}','{\"reportCode\":\"CONFIG_ITEMS\",\"format\":\"csv\",\"filters\":{\"app\":[\"billing\"]},\"signingKey\":\"BB4BQICTA4LKQLONZRMVSYBOTW\"}','{\"progress\":100,\"rows\":5,\"blob\":\"exports/8ab18928-4446-461a-9f17-f2c028a65f38.1\",\"fileName\":\"CONFIG_ITEMS-20261230-235225.csv\",\"bytes\":342}',2,1,NULL,1798674745279,1798674745289,NULL);
/*!40000 ALTER TABLE `tasks` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `trackers`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `trackers` (
  `id` varbinary(36) NOT NULL,
  `seen_at` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `trackers` WRITE;
/*!40000 ALTER TABLE `trackers` DISABLE KEYS */;
/*!40000 ALTER TABLE `trackers` ENABLE KEYS */;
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
  `sealed` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`ns`,`rev`,`k`),
  KEY `versions_by_key` (`ns`,`k`,`rev`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `versions` WRITE;
/*!40000 ALTER TABLE `versions` DISABLE KEYS */;
INSERT INTO `versions` VALUES (1,1,0x64622E70617373776F7264,'Afy/btBWnd4v89pK3Yvsg3v1BBszgpAiNbj/RQokz5e0IHvkQ59iPViQP5A7fjHgFiHiTxZcZDTGZ1s','',0,1,0,0,1),(1,1,0x6772656574696E67,'你好, \"world\"','问候语',0,0,0,0,0),(1,1,0x6C65676163792E666C6167,'on','',0,0,0,0,0),(1,1,0x706F6F6C2E73697A65,'10','Connections',1,0,0,0,0),(1,1,0x736D74702E6C6F67696E,'Afy/btDnhnq4ClNcymw7mjPneiTuGW2MjZM00BlJc+Tk1XeT4oN1rb2epYwqujASCNeEfgjqOhRV5A','',0,0,0,0,1),(1,1,0x7461782E72617465,'0.20','VAT',1,0,0,0,0),(1,2,0x736D74702E6C6F67696E,'Afy/btCqCHNOhpdiqa3Cppr8L9+Dtau6h1Gb40laL8eYzwTYPsY0CdND/PLA+HdSS8k6HxSkTQ','',0,1,0,1,1),(1,3,0x6C65676163792E666C6167,'','',0,0,1,1,0),(1,4,0x63616368652E74746C,'60s','',1,0,0,0,0),(1,4,0x64622E70617373776F7264,'Afy/btDoJThx89X9+HMShVtjTF+32zph999VO+nCV9rD775v6kp/Vq/+WKFer5Ls6qjlgYMzL0E5SbmT','',0,1,0,1,1),(1,4,0x706F6F6C2E73697A65,'20','More connections',0,0,0,1,0),(1,4,0x7461782E72617465,'','',0,0,1,1,0),(2,1,0x73656E646572,'noreply','',0,0,0,0,0),(3,1,0x7265706C69636173,'1','',0,0,0,0,0),(3,1,0x7374616C65,'yes','',0,0,0,0,0),(3,2,0x616E616C797A6572,'standard','',0,0,0,0,0),(3,2,0x7265706C69636173,'3','Copies',1,0,0,1,0),(4,1,0x62616E6E6572,'hello','',0,0,0,0,0),(4,1,0x63757272656E6379,'EUR','',0,0,0,0,0),(4,1,0x6F6C642E7468656D65,'dark','',0,0,0,0,0),(4,1,0x706167652E73697A65,'20','',0,0,0,0,0),(6,1,0x6D6F6465,'old','',0,0,0,0,0),(6,2,0x6D6F6465,'','',0,0,1,1,0);
/*!40000 ALTER TABLE `versions` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `watermarks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `watermarks` (
  `id` bigint NOT NULL,
  `revision` bigint NOT NULL DEFAULT '0',
  `k` varbinary(1020) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `watermarks` WRITE;
/*!40000 ALTER TABLE `watermarks` DISABLE KEYS */;
INSERT INTO `watermarks` VALUES (1,4,''),(6,2,'');
/*!40000 ALTER TABLE `watermarks` ENABLE KEYS */;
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
/*!50001 VIEW `config_item` AS select `m`.`app` AS `app`,`m`.`env` AS `env`,`m`.`config_key` AS `config_key`,(case when `v`.`secret` then NULL else `v`.`value` end) AS `value`,`v`.`description` AS `description`,`v`.`hot_reload` AS `hot_reload`,`v`.`secret` AS `secret`,`v`.`rev` AS `version` from ((select (convert(`n`.`app` using utf8mb4) collate utf8mb4_bin) AS `app`,(convert(`n`.`env` using utf8mb4) collate utf8mb4_bin) AS `env`,(convert(`p`.`k` using utf8mb4) collate utf8mb4_bin) AS `config_key`,`p`.`ns` AS `ns`,`p`.`k` AS `k`,`p`.`rev` AS `rev` from ((`namespaces` `n` straight_join `watermarks` `w` on((`w`.`id` = `n`.`id`))) straight_join `heads` `p` on(((`p`.`ns` = `n`.`id`) and (`p`.`rev` <= `w`.`revision`)))) where ((`w`.`revision` = `n`.`revision`) or (`p`.`rev` = (select `c`.`rev` from `versions` `c` FORCE INDEX (`versions_by_key`) where ((`c`.`ns` = `p`.`ns`) and (`c`.`k` = `p`.`k`) and (`c`.`rev` <= `n`.`revision`)) order by `c`.`ns` desc,`c`.`k` desc,`c`.`rev` desc limit 1))) union all select (convert(`n`.`app` using utf8mb4) collate utf8mb4_bin) AS `CONVERT(n.app USING utf8mb4) COLLATE utf8mb4_bin`,(convert(`n`.`env` using utf8mb4) collate utf8mb4_bin) AS `CONVERT(n.env USING utf8mb4) COLLATE utf8mb4_bin`,(convert(`p`.`k` using utf8mb4) collate utf8mb4_bin) AS `CONVERT(p.k USING utf8mb4) COLLATE utf8mb4_bin`,`p`.`ns` AS `ns`,`p`.`k` AS `k`,`p`.`rev` AS `rev` from (((`namespaces` `n` left join `watermarks` `w` on((`w`.`id` = `n`.`id`))) straight_join `revisions` `r` on(((`r`.`ns` = `n`.`id`) and (`r`.`rev` > coalesce(`w`.`revision`,0)) and (`r`.`rev` <= `n`.`revision`)))) straight_join `versions` `p` FORCE INDEX (PRIMARY) on(((`p`.`ns` = `r`.`ns`) and (`p`.`rev` = `r`.`rev`)))) where ((`n`.`revision` > coalesce(`w`.`revision`,0)) and ((`p`.`rev` = `n`.`revision`) or (`p`.`rev` = (select `c`.`rev` from `versions` `c` FORCE INDEX (`versions_by_key`) where ((`c`.`ns` = `p`.`ns`) and (`c`.`k` = `p`.`k`) and (`c`.`rev` <= `n`.`revision`)) order by `c`.`ns` desc,`c`.`k` desc,`c`.`rev` desc limit 1))))) `m` straight_join `versions` `v` FORCE INDEX (PRIMARY) on(((`v`.`ns` = `m`.`ns`) and (`v`.`rev` = `m`.`rev`) and (`v`.`k` = `m`.`k`)))) where (0 = `v`.`deleted`) */;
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

