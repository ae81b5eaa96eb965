BEGIN TRANSACTION;
CREATE TABLE actions (
	id INTEGER NOT NULL,
	repository_id INTEGER NOT NULL,
	issue_id INTEGER NOT NULL,
	at DATETIME NOT NULL,
	kind TEXT NOT NULL,
	detail TEXT NOT NULL,
	actor TEXT,
	shadow BOOLEAN NOT NULL,
	undo JSON,
	PRIMARY KEY (id),
	FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE,
	FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "actions" VALUES(1,1,3,'2027-01-02 10:08:55.120212','labelled','crash',NULL,0,NULL);
INSERT INTO "actions" VALUES(2,1,3,'2027-01-02 10:08:55.120903','labelled','mlir:vector',NULL,0,NULL);
INSERT INTO "actions" VALUES(3,1,2,'2027-01-02 10:08:55.122163','commented','',NULL,0,NULL);
INSERT INTO "actions" VALUES(4,1,1,'2027-01-02 10:08:55.127205','labelled','crash',NULL,0,NULL);
INSERT INTO "actions" VALUES(5,1,1,'2027-01-02 10:08:55.127562','labelled','mlir:vector',NULL,0,NULL);
INSERT INTO "actions" VALUES(6,1,2,'2027-01-02 10:08:55.131173','queued the reproducer','','reporter',0,NULL);
INSERT INTO "actions" VALUES(7,1,3,'2027-01-02 10:08:55.135779','commented','',NULL,0,NULL);
INSERT INTO "actions" VALUES(8,1,3,'2027-01-02 10:08:55.139375','queued the reproducer','','reporter',0,NULL);
INSERT INTO "actions" VALUES(9,1,1,'2027-01-02 10:08:55.144845','commented','',NULL,0,NULL);
INSERT INTO "actions" VALUES(10,1,1,'2027-01-02 10:08:55.147061','queued the reproducer','','reporter',0,NULL);
INSERT INTO "actions" VALUES(11,1,2,'2027-01-02 10:08:58.005169','edited the comment','',NULL,0,NULL);
INSERT INTO "actions" VALUES(12,1,3,'2027-01-02 10:08:58.150888','edited the comment','',NULL,0,NULL);
INSERT INTO "actions" VALUES(13,1,1,'2027-01-02 10:08:58.270075','edited the comment','',NULL,0,NULL);
INSERT INTO "actions" VALUES(14,1,1,'2027-01-02 10:08:58.477226','decided','unlabel mlir:vector','maintainer',0,'{"labels": {"mlir:vector": "applied"}}');
INSERT INTO "actions" VALUES(15,1,1,'2027-01-02 10:08:58.482740','decided','label mlir:memref','maintainer',0,'{"labels": {"mlir:memref": "absent"}}');
INSERT INTO "actions" VALUES(16,1,3,'2027-01-02 10:08:58.502984','decided','duplicate #1','maintainer',0,'{"duplicate_of": null}');
INSERT INTO "actions" VALUES(17,1,1,'2027-01-02 10:08:58.519998','labelled','mlir:memref',NULL,0,NULL);
INSERT INTO "actions" VALUES(18,1,1,'2027-01-02 10:08:58.520335','unlabelled','mlir:vector',NULL,0,NULL);
INSERT INTO "actions" VALUES(19,1,1,'2027-01-02 10:08:58.530823','edited the comment','',NULL,0,NULL);
INSERT INTO "actions" VALUES(20,1,3,'2027-01-02 10:08:58.532072','closed as a duplicate','#1',NULL,0,NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE bisections (
	issue_id INTEGER NOT NULL,
	reproducer TEXT NOT NULL,
	candidate TEXT NOT NULL,
	blame TEXT NOT NULL,
	PRIMARY KEY (issue_id),
	FOREIGN KEY(issue_id, reproducer) REFERENCES reproducers (issue_id, digest) ON DELETE CASCADE
);
INSERT INTO "bisections" VALUES(3,'0001','','{"repository":"acme/llvm-project","last_good":"1111111111111111111111111111111111111111","last_suspect":"2222222222222222222222222222222222222222","suspects":1,"subject":"Fold lane selects (#4)","is_confirmed":true,"obstacle":""}');
CREATE TABLE builds (
	"key" TEXT NOT NULL,
	project TEXT NOT NULL,
	version TEXT NOT NULL,
	has_assertions BOOLEAN NOT NULL,
	tools JSON NOT NULL,
	folder TEXT,
	revision TEXT,
	seen_at DATETIME,
	PRIMARY KEY ("key")
);
INSERT INTO "builds" VALUES('0001 19.1.7 False','llvm','19.1.7',0,'[]',NULL,NULL,NULL);
CREATE TABLE commands (
	issue_id INTEGER NOT NULL,
	comment_id BIGINT NOT NULL,
	digest TEXT NOT NULL,
	author TEXT NOT NULL,
	is_triager BOOLEAN NOT NULL,
	outcome TEXT NOT NULL,
	at DATETIME NOT NULL,
	PRIMARY KEY (issue_id, comment_id, digest),
	FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);
INSERT INTO "commands" VALUES(1,3000000036,'8f5c9578ce187e8d528cad2e','maintainer',1,'answered','2027-01-02 10:08:58.539874');
INSERT INTO "commands" VALUES(3,3000000037,'2d58a91078290cbad15942c6','maintainer',1,'answered','2027-01-02 10:08:58.544144');
CREATE TABLE counters (
	name TEXT NOT NULL,
	value BIGINT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "counters" VALUES('revision',38);
INSERT INTO "counters" VALUES('identity',1460506480956467788);
CREATE TABLE footprints (
	issue_id INTEGER NOT NULL,
	pool TEXT,
	subject TEXT,
	"key" TEXT,
	state TEXT,
	content TEXT,
	PRIMARY KEY (issue_id),
	FOREIGN KEY(issue_id) REFERENCES issue_contents (issue_id) ON DELETE CASCADE
);
INSERT INTO "footprints" VALUES(3,'0123456789abcdef01234567','fa4214efdd538770',NULL,NULL,NULL);
CREATE TABLE inbox (
	id INTEGER NOT NULL,
	arrived_at DATETIME NOT NULL,
	size BIGINT NOT NULL,
	tasks BLOB NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "inbox" VALUES(1,'2027-01-02 10:09:01.962931',1,X'5B7B226B6579223A2263653433366333612D363731302D343031352D383266352D343463323836643337613733222C226B696E64223A2264656C6976657279222C226C616E65223A22697373756520333030303030303030302334222C227265706F7369746F7279223A2233303030303030303030222C227061796C6F6164223A227B5C226576656E745C223A5C226973737565735C222C5C22616374696F6E5C223A5C226F70656E65645C222C5C22696E7374616C6C6174696F6E5F69645C223A333030303030303030392C5C227265706F7369746F72795C223A7B5C2269645C223A333030303030303030302C5C2266756C6C5F6E616D655C223A5C2261636D652F6C6C766D2D70726F6A6563745C222C5C22707269766174655C223A66616C73657D2C5C2273656E6465725C223A5C227265706F727465725C222C5C226E756D6265725C223A347D222C227072696F72697479223A307D5D');
CREATE TABLE installations (
	id BIGINT NOT NULL,
	next_write_at DATETIME,
	hour_started_at DATETIME,
	writes_this_hour BIGINT NOT NULL,
	limited_until DATETIME,
	PRIMARY KEY (id)
);
INSERT INTO "installations" VALUES(3000000009,'2027-01-02 10:08:58.538228','2027-01-02 17:22:07.504273',0,NULL);
CREATE TABLE issue_contents (
	issue_id INTEGER NOT NULL,
	reading TEXT NOT NULL,
	judgement TEXT,
	thread TEXT NOT NULL, draft TEXT,
	PRIMARY KEY (issue_id),
	FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);
INSERT INTO "issue_contents" VALUES(1,'{"profile":"llvm","failures":[{"kind":"assertion","message":"lane < width","signature":"v1:assertion:d021218a411f1d4d","file":"mlir/lib/Dialect/Vector/IR/VectorOps.cpp","line":212,"tool":"mlir-opt","frames":[{"function":"foldLaneSelect","file":"mlir/lib/Dialect/Vector/IR/VectorOps.cpp","line":212},{"function":"mlir::vector::FoldLaneSelectOp::fold","file":"mlir/lib/Dialect/Vector/IR/VectorOps.cpp","line":302},{"function":"mlir::Operation::fold","file":"mlir/lib/IR/Operation.cpp","line":633}],"arguments":"/opt/build/bin/mlir-opt --canonicalize case.mlir","position":127}],"reproducer":{"stages":[{"tool":"mlir-opt","arguments":["--canonicalize","case.mlir"]}],"files":{"case.mlir":"func.func @foldLaneSelect(%a: !vector.value) {\n  vector.laneselect %a\n}\n"},"run":{"status":"not_reproduced","version":"19.1.7","versions":{"19":"unknown"},"unknown_because":"that build rejects the input"}},"components":[{"name":"vector","evidence":["it failed in `mlir/lib/Dialect/Vector/IR/VectorOps.cpp`","the input has `vector.laneselect`"],"score":1.24},{"name":"MLIR core","evidence":["the command runs `canonicalize`","a caller is in `mlir/lib/IR`","the tool is `mlir-opt`"],"score":0.2}],"evidence":{"profile":"llvm","components":[{"name":"vector","evidence":["it failed in `mlir/lib/Dialect/Vector/IR/VectorOps.cpp`"],"score":1.24},{"name":"MLIR core","evidence":["the command runs `canonicalize`"],"score":0.2}],"terms":"title:mlir title:opt title:crashes prose:input prose:crashes prose:canonicalizer code:func code:foldlaneselect code:vector code:value code:laneselect code:mlir code:opt code:build code:lib code:dialect code:ir code:vectorops code:cpp code:opfoldresult code:operation code:assertion code:lane code:width code:failed code:stack code:dump code:program code:arguments code:bin code:canonicalize code:case code:x000055d0c0001a10 code:llvm code:sys code:printstacktrace code:raw_ostream code:int code:opt+0x1a10 code:x00007f31aa042520 code:x86_64 code:linux code:gnu code:libc code:x42520 code:x00007f31aa0287f3 code:abort code:x287f3 code:x000055d0c0b02c44 code:x000055d0c0b03e90 code:foldlaneselectop code:fold code:x000055d0c1f00123 component:vector signature:v1:assertion:d021218a411f1d4d message:lane message:width tool:mlir-opt file:VectorOps.cpp folder:Vector/IR file:Operation.cpp folder:lib/IR function:foldLaneSelect function:fold scope:mlir::vector::FoldLaneSelectOp scope:mlir::Operation flag:canonicalize","has_failure":true,"is_crash":true},"fingerprint":{"crash":{"kind":"assertion","signature":"v1:assertion:d021218a411f1d4d","message":"lan width lan+width"},"frames":"@foldLaneSelect @FoldLaneSelectOp::fold @Operation::fold","title":"mlir opt crash","prose":"thi input the canonicalizer","names":"lan width vectorop vector ops cpp foldlaneselect fold select foldlaneselectop operation func valu laneselect","phrases":"mlir+opt opt+crash lan+width width+vectorop vectorop+cpp","shape":"~func.func@( ~@(% ~(%: ~%:! ~:!vector.value ~!vector.value) ~vector.value){ ~){vector.laneselect ~{vector.laneselect% ~vector.laneselect%}","flags":"-canonicalize"}}','{"gist": "any", "labels": [{"name": "mlir:vector", "confidence": 0.965, "apply": true, "reason": "it failed in `mlir/lib/Dialect/Vector/IR/VectorOps.cpp`", "suggest": false, "create": false, "tentative": false, "component": "vector"}, {"name": "crash", "confidence": 0.99, "apply": true, "reason": "the report shows a crash", "suggest": false, "create": false, "tentative": false, "component": null}], "matches": []}','{"title":"mlir-opt crashes","body":"This input crashes the canonicalizer.\n\n```mlir\nfunc.func @foldLaneSelect(%a: !vector.value) {\n  vector.laneselect %a\n}\n```\n\n```\nmlir-opt: /opt/build/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:212: mlir::OpFoldResult foldLaneSelect(mlir::Operation*): Assertion `lane < width'' failed.\nStack dump:\n0.\tProgram arguments: /opt/build/bin/mlir-opt --canonicalize case.mlir\n #0 0x000055d0c0001a10 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/opt/build/bin/mlir-opt+0x1a10)\n #1 0x00007f31aa042520 (/lib/x86_64-linux-gnu/libc.so.6+0x42520)\n #2 0x00007f31aa0287f3 abort (/lib/x86_64-linux-gnu/libc.so.6+0x287f3)\n #3 0x000055d0c0b02c44 foldLaneSelect(mlir::Operation*) /opt/build/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:212:3\n #4 0x000055d0c0b03e90 mlir::vector::FoldLaneSelectOp::fold() /opt/build/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:302:9\n #5 0x000055d0c1f00123 mlir::Operation::fold() /opt/build/mlir/lib/IR/Operation.cpp:633:14\n```\n","comments":[],"attachments":[]}',NULL);
INSERT INTO "issue_contents" VALUES(2,'{"profile":"llvm","failures":[{"kind":"legalization","message":"failed to legalize operation ''arith.addi'' that was explicitly marked illegal","signature":"v1:legalization:8ffe0bcaa859ef3b","op":"arith.addi","sightings":2,"position":389}],"reproducer":{"stages":[{"tool":"mlir-opt","arguments":["hash.mlir","--convert-arith-to-spirv"]}],"files":{"hash.mlir":"func.func @f(%a: i128) {\n  arith.addi %a, %a : i128\n  return\n}\n"},"run":{"status":"confirmed","version":"19.1.7","versions":{"19":"fails"},"output":"hash.mlir:2:3: error: failed to legalize operation ''arith.addi'' that was explicitly marked illegal\n  arith.addi %a, %a : i128\n  ^\nhash.mlir:2:3: note: see current operation: %0 = \"arith.addi\"(%arg0, %arg0) <{overflowFlags = #arith.overflow<none>}> : (i128, i128) -> i128\n","passes":[2,1],"lines":[9,4]}},"components":[{"name":"arith","evidence":["the failing op is `arith.addi`","the command runs `convert-arith-to-spirv`","the input has `arith.addi`"],"score":1.356}],"evidence":{"profile":"llvm","components":[{"name":"arith","evidence":["the failing op is `arith.addi`"],"score":1.356}],"terms":"title:cannot title:lower title:i128 code:func code:mix code:state code:i128 code:word code:rounds code:index code:c0 code:arith code:constant code:c1 code:mixed code:scf code:round code:step code:iter_args code:sum code:next code:addi code:yield code:return code:mlir code:opt code:hash code:cse code:convert code:spirv code:error code:failed code:legalize code:operation code:explicitly code:marked code:illegal component:arith signature:v1:legalization:8ffe0bcaa859ef3b message:failed message:legalize message:operation message:arith message:addi message:explicitly message:marked message:illegal op:arith.addi flag:cse flag:convert-arith-to-spirv","has_failure":true},"fingerprint":{"crash":{"kind":"legalization","signature":"v1:legalization:8ffe0bcaa859ef3b","message":"fail to legaliz operation arith addi that was explicitly mark illegal fail+to to+legaliz legaliz+operation operation+arith arith+addi addi+that that+was was+explicitly explicitly+mark mark+illegal","op":"arith.addi"},"title":"cannot lower i128","names":"fail to legaliz operation arith addi that was explicitly mark illegal func mix stat word round index c0 constant c1 scf for step iter_arg iter arg sum next yield return","phrases":"cannot+lower lower+i128 fail+to to+legaliz legaliz+operation operation+arith arith+addi addi+that that+was was+explicitly explicitly+mark mark+illegal","errors":"fail to legaliz operation arith addi that was explicitly mark illegal fail+to to+legaliz legaliz+operation operation+arith arith+addi addi+that that+was was+explicitly explicitly+mark mark+illegal","shape":"~func.func@( ~@(% ~(%: ~%:i128 ~:i128, ~i128,% ~,%: ~%:index ~:index) ~index)- ~)-> ~->i128 ~>i128{ ~i128{% ~{%= ~%=arith.constant ~=arith.constant0 ~arith.constant0: ~0:index ~:index% ~index%= ~%=scf.for ~=scf.for% ~scf.for%= ~%=% ~=%x ~%x% ~x%x ~%x( ~x(% ~(%= ~=%) ~%)- ~%=arith.addi ~=arith.addi% ~arith.addi%, ~%,% ~:i128scf.yield ~i128scf.yield% ~scf.yield%: ~:i128} ~i128}return ~}return% ~return%:","flags":"-cse -convert-arith-to-spirv"}}','{"gist": "any", "labels": [], "matches": [{"number": 1, "score": 0.118, "relation": "weak", "reasons": ["a few words in common", "found through one of its duplicates"], "is_open": true, "repository": null}]}','{"title":"Cannot lower i128","body":"```mlir\nfunc.func @mix(%state: i128, %word: i128, %rounds: index) -> i128 {\n  %c0 = arith.constant 0 : index\n  %c1 = arith.constant 1 : index\n  %mixed = scf.for %round = %c0 to %rounds step %c1 iter_args(%sum = %state) -> i128 {\n    %next = arith.addi %sum, %word : i128\n    scf.yield %next : i128\n  }\n  return %mixed : i128\n}\n```\n\n```\n$ mlir-opt hash.mlir --cse --convert-arith-to-spirv\nhash.mlir:5:13: error: failed to legalize operation ''arith.addi'' that was explicitly marked illegal\n\n```","comments":[],"attachments":[]}','{"additions":["crash"],"removals":[],"comment":null,"is_edit":false}');
INSERT INTO "issue_contents" VALUES(3,'{"profile":"llvm","failures":[{"kind":"assertion","message":"lane < width","signature":"v1:assertion:d021218a411f1d4d","file":"mlir/lib/Dialect/Vector/IR/VectorOps.cpp","line":300,"tool":"mlir-opt","frames":[{"function":"foldLaneSelect","file":"mlir/lib/Dialect/Vector/IR/VectorOps.cpp","line":300},{"function":"mlir::vector::FoldLaneSelectOp::fold","file":"mlir/lib/Dialect/Vector/IR/VectorOps.cpp","line":390},{"function":"mlir::Operation::fold","file":"mlir/lib/IR/Operation.cpp","line":633}],"arguments":"/opt/build/bin/mlir-opt --canonicalize case.mlir","position":116}],"reproducer":{"stages":[{"tool":"mlir-opt","arguments":["--canonicalize","case.mlir"]}],"files":{"case.mlir":"func.func @foldLaneSelect(%a: !vector.value) {\n  vector.laneselect %a\n}\n"},"run":{"status":"not_reproduced","version":"19.1.7","versions":{"19":"unknown"},"unknown_because":"that build rejects the input"}},"components":[{"name":"vector","evidence":["it failed in `mlir/lib/Dialect/Vector/IR/VectorOps.cpp`","the input has `vector.laneselect`"],"score":1.24},{"name":"MLIR core","evidence":["the command runs `canonicalize`","a caller is in `mlir/lib/IR`","the tool is `mlir-opt`"],"score":0.2}],"evidence":{"profile":"llvm","components":[{"name":"vector","evidence":["it failed in `mlir/lib/Dialect/Vector/IR/VectorOps.cpp`"],"score":1.24},{"name":"MLIR core","evidence":["the command runs `canonicalize`"],"score":0.2}],"terms":"title:again prose:input prose:crashes prose:canonicalizer code:func code:foldlaneselect code:vector code:value code:laneselect code:mlir code:opt code:build code:lib code:dialect code:ir code:vectorops code:cpp code:opfoldresult code:operation code:assertion code:lane code:width code:failed code:stack code:dump code:program code:arguments code:bin code:canonicalize code:case code:x000055d0c0001a10 code:llvm code:sys code:printstacktrace code:raw_ostream code:int code:opt+0x1a10 code:x00007f31aa042520 code:x86_64 code:linux code:gnu code:libc code:x42520 code:x00007f31aa0287f3 code:abort code:x287f3 code:x000055d0c0b02c44 code:x000055d0c0b03e90 code:foldlaneselectop code:fold code:x000055d0c1f00123 component:vector signature:v1:assertion:d021218a411f1d4d message:lane message:width tool:mlir-opt file:VectorOps.cpp folder:Vector/IR file:Operation.cpp folder:lib/IR function:foldLaneSelect function:fold scope:mlir::vector::FoldLaneSelectOp scope:mlir::Operation flag:canonicalize","has_failure":true,"is_crash":true},"fingerprint":{"crash":{"kind":"assertion","signature":"v1:assertion:d021218a411f1d4d","message":"lan width lan+width"},"frames":"@foldLaneSelect @FoldLaneSelectOp::fold @Operation::fold","title":"again","prose":"thi input crash the canonicalizer","names":"lan width vectorop vector ops cpp foldlaneselect fold select foldlaneselectop operation func valu laneselect","phrases":"lan+width width+vectorop vectorop+cpp","shape":"~func.func@( ~@(% ~(%: ~%:! ~:!vector.value ~!vector.value) ~vector.value){ ~){vector.laneselect ~{vector.laneselect% ~vector.laneselect%}","flags":"-canonicalize"}}','{"gist": "any", "labels": [{"name": "mlir:vector", "confidence": 0.965, "apply": true, "reason": "it failed in `mlir/lib/Dialect/Vector/IR/VectorOps.cpp`", "suggest": false, "create": false, "tentative": false, "component": "vector"}, {"name": "crash", "confidence": 0.99, "apply": true, "reason": "the report shows a crash", "suggest": false, "create": false, "tentative": false, "component": null}], "matches": [{"number": 1, "score": 0.956, "relation": "likely", "reasons": ["same assertion", "same top 3 frames", "nearly the same input", "similar description"], "is_open": true, "repository": null}]}','{"title":"Again","body":"This input crashes the canonicalizer.\n\n```mlir\nfunc.func @foldLaneSelect(%a: !vector.value) {\n  vector.laneselect %a\n}\n```\n\n```\nmlir-opt: /opt/build/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:300: mlir::OpFoldResult foldLaneSelect(mlir::Operation*): Assertion `lane < width'' failed.\nStack dump:\n0.\tProgram arguments: /opt/build/bin/mlir-opt --canonicalize case.mlir\n #0 0x000055d0c0001a10 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/opt/build/bin/mlir-opt+0x1a10)\n #1 0x00007f31aa042520 (/lib/x86_64-linux-gnu/libc.so.6+0x42520)\n #2 0x00007f31aa0287f3 abort (/lib/x86_64-linux-gnu/libc.so.6+0x287f3)\n #3 0x000055d0c0b02c44 foldLaneSelect(mlir::Operation*) /opt/build/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:300:3\n #4 0x000055d0c0b03e90 mlir::vector::FoldLaneSelectOp::fold() /opt/build/mlir/lib/Dialect/Vector/IR/VectorOps.cpp:390:9\n #5 0x000055d0c1f00123 mlir::Operation::fold() /opt/build/mlir/lib/IR/Operation.cpp:633:14\n```\n","comments":[],"attachments":[]}',NULL);
CREATE TABLE issue_labels (
	issue_id INTEGER NOT NULL,
	name TEXT NOT NULL,
	state TEXT NOT NULL,
	was_applied BOOLEAN NOT NULL,
	pending BOOLEAN NOT NULL,
	person_changes BIGINT NOT NULL, confirmed BOOLEAN DEFAULT 0 NOT NULL,
	PRIMARY KEY (issue_id, name),
	FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);
INSERT INTO "issue_labels" VALUES(1,'crash','applied',1,0,0,0);
INSERT INTO "issue_labels" VALUES(1,'mlir:vector','removed',1,0,0,0);
INSERT INTO "issue_labels" VALUES(3,'crash','applied',1,0,0,0);
INSERT INTO "issue_labels" VALUES(3,'mlir:vector','applied',1,0,0,0);
INSERT INTO "issue_labels" VALUES(1,'mlir:memref','given',0,0,0,0);
CREATE TABLE issue_summaries (
	repository_id INTEGER NOT NULL,
	date_order BIGINT NOT NULL,
	issue_id INTEGER NOT NULL,
	stale BOOLEAN NOT NULL,
	is_open BOOLEAN NOT NULL,
	asks_duplicate BOOLEAN NOT NULL,
	resolved BIGINT,
	signature BIGINT,
	kind TEXT,
	release TEXT,
	label_question TEXT,
	outcomes TEXT,
	placement TEXT NOT NULL,
	labels TEXT NOT NULL,
	words TEXT NOT NULL,
	PRIMARY KEY (repository_id, date_order),
	UNIQUE (issue_id),
	FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "issue_summaries" VALUES(1,3863075121405100033,1,0,1,0,NULL,577469450110174723,'assertion',NULL,NULL,'[{"crash": true, "mlir:vector": false}, ["mlir:memref"], true]','[["mlir:memref"]]','
crash
mlir:memref
',' foldlaneselectop canonicalize operation vectorops crashes dialect memref width case mlir cpp lib opt ir 1 ');
INSERT INTO "issue_summaries" VALUES(1,3863075121405100034,3,0,0,0,NULL,577469450110174723,'assertion',NULL,NULL,'[{"crash": true, "mlir:vector": true}, ["mlir:vector"], false]','[["mlir:vector"]]','
crash
mlir:vector
',' foldlaneselectop canonicalize operation vectorops dialect again crash width case mlir cpp lib opt ir 2 ');
INSERT INTO "issue_summaries" VALUES(1,3863075121405100035,2,0,1,0,NULL,-8561943902552043453,'legalization',NULL,'unlabelled','[{}, [], false]','[[], null, "arith", []]','
',' explicitly operation legalize convert illegal cannot failed marked arith lower spirv addi hash i128 mlir that was to 3 ');
CREATE TABLE issues (
	id INTEGER NOT NULL,
	repository_id INTEGER NOT NULL,
	number INTEGER NOT NULL,
	revision BIGINT NOT NULL,
	erased BOOLEAN NOT NULL,
	is_pull_request BOOLEAN NOT NULL,
	title TEXT NOT NULL,
	author TEXT,
	is_open BOOLEAN NOT NULL,
	created_at DATETIME,
	updated_at DATETIME,
	closed_at DATETIME,
	handled_through DATETIME,
	duplicate_of INTEGER,
	duplicate_pending BOOLEAN NOT NULL,
	rejected_matches JSON NOT NULL,
	corrected BOOLEAN NOT NULL,
	watched BOOLEAN NOT NULL,
	asked_in BIGINT,
	off BOOLEAN NOT NULL,
	comment_id BIGINT,
	comment_deleted BOOLEAN NOT NULL,
	reading_version BIGINT NOT NULL,
	kind TEXT,
	signature TEXT,
	message TEXT,
	culprit TEXT,
	running_pass TEXT,
	release TEXT,
	component TEXT,
	keywords TEXT,
	judged BOOLEAN NOT NULL,
	suggested_label TEXT,
	likely_duplicate_of INTEGER, checked_under BIGINT, duplicate_decided BOOLEAN DEFAULT 0 NOT NULL, stuck_comment_id BIGINT, answer TEXT, answered_finding TEXT, answer_pending BOOLEAN DEFAULT 0 NOT NULL, draft_waits BOOLEAN DEFAULT 0 NOT NULL, draft_answers JSON,
	PRIMARY KEY (id),
	FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE,
	UNIQUE (repository_id, number),
	UNIQUE (revision)
);
INSERT INTO "issues" VALUES(1,1,1,38,0,0,'mlir-opt crashes','reporter',1,'2027-01-02 10:08:54.000000','2027-01-02 10:08:58.000000',NULL,'2027-01-02 10:08:58.000000',NULL,0,'[]',1,1,NULL,0,3000000025,0,1,'assertion','v1:assertion:d021218a411f1d4d','lane < width','foldLaneSelect',NULL,NULL,'vector','mlir opt lib Dialect Vector IR VectorOps cpp foldLaneSelect vector FoldLaneSelectOp fold Operation canonicalize case mlir',1,NULL,NULL,1460506480956467788,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "issues" VALUES(2,1,3,37,0,0,'Cannot lower i128','reporter',1,'2027-01-02 10:08:54.000000','2027-01-02 10:08:55.000000',NULL,'2027-01-02 10:08:55.000000',NULL,0,'[]',0,1,NULL,0,3000000021,0,1,'legalization','v1:legalization:8ffe0bcaa859ef3b','failed to legalize operation ''arith.addi'' that was explicitly marked illegal',NULL,NULL,NULL,'arith','arith addi hash mlir convert arith to spirv',1,NULL,NULL,1460506480956467788,0,NULL,NULL,NULL,0,0,'{"+crash": false}');
INSERT INTO "issues" VALUES(3,1,2,36,0,0,'Again','reporter',0,'2027-01-02 10:08:54.000000','2027-01-02 10:08:58.000000','2027-01-02 10:08:58.527441','2027-01-02 10:08:58.000000',1,0,'[]',0,1,NULL,0,3000000024,0,1,'assertion','v1:assertion:d021218a411f1d4d','lane < width','foldLaneSelect',NULL,NULL,'vector','mlir opt lib Dialect Vector IR VectorOps cpp foldLaneSelect vector FoldLaneSelectOp fold Operation canonicalize case mlir',1,'mlir:vector',1,NULL,1,NULL,'dismiss','still',0,0,NULL);
CREATE TABLE jobs (
	id INTEGER NOT NULL,
	"key" TEXT NOT NULL,
	kind TEXT NOT NULL,
	lane TEXT NOT NULL,
	repository TEXT NOT NULL,
	payload TEXT NOT NULL,
	is_delivery BOOLEAN NOT NULL,
	priority BIGINT NOT NULL,
	turn BIGINT NOT NULL,
	state TEXT NOT NULL,
	asked_again BOOLEAN NOT NULL,
	attempts BIGINT NOT NULL,
	strikes BIGINT NOT NULL,
	created_at DATETIME NOT NULL,
	run_at DATETIME NOT NULL,
	lease TEXT,
	error TEXT, build TEXT,
	PRIMARY KEY (id),
	UNIQUE ("key")
);
INSERT INTO "jobs" VALUES(1,'0343c03b-46e4-487e-b571-86ccf2e560b2','delivery','installation 3000000009','','{"event":"installation","action":"created","installation_id":3000000009,"sender":"maintainer"}',1,0,1,'done',0,1,0,'2027-01-02 10:08:54.708198','2027-01-02 10:08:54.828102',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(2,'69c35fc3-0d51-4487-8f8f-01cb4df5b3f0','delivery','repository 3000000000','3000000000','{"event":"push","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"maintainer"}',1,0,1,'done',0,1,0,'2027-01-02 10:08:54.708198','2027-01-02 10:08:54.850006',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(5,'bca5a168-419a-428b-b322-b8095bf36fb8','delivery','issue 3000000000#1','3000000000','{"event":"issues","action":"opened","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"reporter","number":1}',1,0,1,'done',0,1,0,'2027-01-02 10:08:54.963733','2027-01-02 10:08:55.161456',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(6,'36501152-3c1b-4b04-9709-b054025f01be','delivery','issue 3000000000#2','3000000000','{"event":"issues","action":"opened","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"reporter","number":2}',1,0,2,'done',0,1,0,'2027-01-02 10:08:54.963733','2027-01-02 10:08:55.152235',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(7,'0d7949de-dd6c-4bb0-b635-4346f2c3df86','delivery','issue 3000000000#3','3000000000','{"event":"issues","action":"opened","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"reporter","number":3}',1,0,3,'done',0,1,0,'2027-01-02 10:08:54.963733','2027-01-02 10:08:55.136517',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(8,'7a4206b8-7d20-42dd-9600-785a77207949','delivery','issue 3000000000#2','3000000000','{"event":"issues","action":"labeled","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":2,"label":"crash"}',1,0,1,'done',0,1,0,'2027-01-02 10:08:58.287741','2027-01-02 10:08:58.315635',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(9,'5f38d7b0-682e-45a7-a5d8-404789f03324','delivery','issue 3000000000#2','3000000000','{"event":"issues","action":"labeled","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":2,"label":"mlir:vector"}',1,0,2,'done',0,1,0,'2027-01-02 10:08:58.287741','2027-01-02 10:08:58.328233',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(10,'ee679a61-8af4-4bd0-9955-434d52f26966','delivery','issue 3000000000#3','3000000000','{"event":"issue_comment","action":"created","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":3,"comment_id":3000000021,"mentions_command":true,"marked_comment_author":"crash-triage[bot]"}',1,0,3,'done',0,1,0,'2027-01-02 10:08:58.287741','2027-01-02 10:08:58.326272',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(11,'fa233f51-5584-4fc2-bc0a-b4eaea848ce8','delivery','issue 3000000000#1','3000000000','{"event":"issues","action":"labeled","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":1,"label":"crash"}',1,0,4,'done',0,1,0,'2027-01-02 10:08:58.287741','2027-01-02 10:08:58.335904',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(12,'a33914f3-3b65-40fb-8bc8-f62f37cd6ccb','delivery','issue 3000000000#1','3000000000','{"event":"issues","action":"labeled","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":1,"label":"mlir:vector"}',1,0,1,'done',0,1,0,'2027-01-02 10:08:58.291922','2027-01-02 10:08:58.351936',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(13,'6a8041ea-8ff6-4c84-8f9b-a9dc8b6337d5','delivery','issue 3000000000#2','3000000000','{"event":"issue_comment","action":"created","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":2,"comment_id":3000000024,"mentions_command":true,"marked_comment_author":"crash-triage[bot]"}',1,0,2,'done',0,1,0,'2027-01-02 10:08:58.291922','2027-01-02 10:08:58.356688',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(14,'d40dfc89-0bca-4140-a54f-c873c967c465','delivery','issue 3000000000#1','3000000000','{"event":"issue_comment","action":"created","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":1,"comment_id":3000000025,"mentions_command":true,"marked_comment_author":"crash-triage[bot]"}',1,0,3,'done',0,1,0,'2027-01-02 10:08:58.291922','2027-01-02 10:08:58.365806',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(15,'13026f4f-e4df-42b4-bbbd-7bfed5062dfa','delivery','issue 3000000000#3','3000000000','{"event":"issue_comment","action":"edited","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":3,"comment_id":3000000021,"mentions_command":true,"marked_comment_author":"crash-triage[bot]"}',1,0,4,'done',0,1,0,'2027-01-02 10:08:58.291922','2027-01-02 10:08:58.375515',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(16,'c8741503-3f2d-4407-852b-b5a72e7f175c','delivery','issue 3000000000#2','3000000000','{"event":"issue_comment","action":"edited","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":2,"comment_id":3000000024,"mentions_command":true,"marked_comment_author":"crash-triage[bot]"}',1,0,1,'done',0,1,0,'2027-01-02 10:08:58.296427','2027-01-02 10:08:58.383879',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(17,'b825aa45-a7bd-43eb-8314-dda2a58371cb','delivery','issue 3000000000#1','3000000000','{"event":"issue_comment","action":"edited","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":1,"comment_id":3000000025,"mentions_command":true,"marked_comment_author":"crash-triage[bot]"}',1,0,2,'done',0,1,0,'2027-01-02 10:08:58.296427','2027-01-02 10:08:58.388873',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(18,'38abdb10-9677-4f9d-86b5-1fcee0c89c31','delivery','issue 3000000000#1','3000000000','{"event":"issue_comment","action":"created","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"maintainer","number":1,"comment_id":3000000036,"mentions_command":true}',1,0,1,'done',0,1,0,'2027-01-02 10:08:58.394484','2027-01-02 10:08:58.556254',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(19,'3fa342a3-fa5d-4341-8e95-eaf3a9c3fb43','delivery','issue 3000000000#2','3000000000','{"event":"issue_comment","action":"created","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"maintainer","number":2,"comment_id":3000000037,"mentions_command":true}',1,0,2,'done',0,1,0,'2027-01-02 10:08:58.394484','2027-01-02 10:08:58.559862',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(20,'6afe6836-340d-443a-95db-a7dd52d0a12a','delivery','issue 3000000000#1','3000000000','{"event":"issues","action":"labeled","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":1,"label":"mlir:memref"}',1,0,1,'done',0,1,0,'2027-01-02 10:09:01.741500','2027-01-02 10:09:01.759858',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(21,'1c1907b5-ed58-4521-bafe-a927b941160d','delivery','issue 3000000000#1','3000000000','{"event":"issues","action":"unlabeled","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":1,"label":"mlir:vector"}',1,0,2,'done',0,1,0,'2027-01-02 10:09:01.741500','2027-01-02 10:09:01.937865',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(22,'a40c5372-2728-4f68-9583-25bb5a8bf8e7','delivery','issue 3000000000#2','3000000000','{"event":"issues","action":"closed","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":2}',1,0,3,'done',0,1,0,'2027-01-02 10:09:01.741500','2027-01-02 10:09:01.768643',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(23,'448a3e35-9f03-480b-bb3f-0762d26e52cf','delivery','issue 3000000000#1','3000000000','{"event":"issue_comment","action":"edited","installation_id":3000000009,"repository":{"id":3000000000,"full_name":"acme/llvm-project","private":false},"sender":"crash-triage[bot]","number":1,"comment_id":3000000025,"mentions_command":true,"marked_comment_author":"crash-triage[bot]"}',1,0,4,'done',0,1,0,'2027-01-02 10:09:01.741500','2027-01-02 10:09:01.951704',NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(24,'triage issue 3000000000#3','triage','issue 3000000000#3','3000000000','{"repository_id": 1, "number": 3}',0,0,2,'waiting',0,0,0,'2027-01-02 14:46:51.172710','2027-01-02 14:46:51.172710',NULL,NULL,NULL);
CREATE TABLE models (
	repository_id INTEGER NOT NULL,
	trained_at DATETIME NOT NULL,
	examples BIGINT NOT NULL,
	corrections BIGINT NOT NULL,
	reading_version BIGINT NOT NULL,
	weights BLOB,
	PRIMARY KEY (repository_id),
	FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "models" VALUES(1,'2027-01-02 10:09:00.886733',2,3,1,X'504B03042D0000000800000021002FDAB3F4FFFFFFFFFFFFFFFF0A0014006C6162656C732E6E707901001000970000000000000058000000000000009BEC17EA1B10C9C850C650AD9E925A9C5CA46EA5A05E536AA8AEA3A09E965F54529498179F5F94920A12774BCC294E058A17672416A402F91A46C63A9A3A0AB50AE403AEDC9CCC22ABDCD4DCA2D43408BB2C35B924BF0800504B03042D0000000800000021000342C3E8FFFFFFFFFFFFFFFF090014007465726D732E6E7079010010007304000000000000D7010000000000009D53CB8ED330141DB6FD8AEE02A2409CA643C9078C84041481406255DDDA37A985635B7E74CAEB2BF8619CD826898615DEF89C93FBB07D4F7EBFFBF4F6FD974737979B1F05434B4DD1AC8B9F9E149B75D12AE30CC8A3320C07FD0E84C5A0DB33680CFC312909D93CD9AC7FADFF77ADA862D8C029744AD074BE47E96CA2D6A2715CC9484F3C03CF058B908254925310FC3B66C566A475048C83409A7A30DF27B9052E30D56995982101122D4E394B4DE57C2F69449DF411709932B889FB9035A1794DC14F7F01CD48FA6B82E2D247D48B5C4B6934303D87D2C3B10C5A2F5C5626F0B4BC122065E4DA84835907F46B1829C52CAACE40EA62E0FEA8AC339885313AC16F691E17103E255F86773073AC748ABAE7CC9D23BC9661ED76ACA4619F8E33934F6545EBFA1FF2165F3D88266DA8526D67F2CB764B00CA6A1FC043B9AE76552E320F99EBFBDBE3EDD0BFD74A06E7E58BB5C11ACD213FF8F3C14AA3F479FC7CD0364A02BAA5058791A049612F5E7FC84218F2C882658682D16F0BF626F8E363F4478FD64297CC93497CD63034BB74BDC99A017B469B1897DABB95A5C133A3839AE9320B355EB769EE162738E895E59D04E74D182F997EC4869515A9C81E6A425AC26AB672DC89A97964A365231C2CE99412A3F62CB03F504B03042D00000008000000210085E8AEE5FFFFFFFFFFFFFFFF0A0014007261726974792E6E70790100100090010000000000004C000000000000009BEC17EA1B10C9C850C650AD9E925A9C5CA46EA5A06E9366A2AEA3A09E965F54529498179F5F94920A12774BCC294E058A17672416A402F91A66163A9A3A0AB50AE4032E068606FB518CC000504B03042D00000008000000210006405BBFFFFFFFFFFFFFFFFF0B001400736869667465642E6E7079010010008C010000000000004E000000000000009BEC17EA1B10C9C850C650AD9E925A9C5CA46EA5A06E9369A4AEA3A09E965F54529498179F5F94920A12774BCC294E058A17672416A402F91A66E63A0A469A3A0AB50AE4022E06064686510CC100504B03042D000000080000002100304A4118FFFFFFFFFFFFFFFF0A0014007368696674732E6E70790100100098020000000000008B000000000000009BEC17EA1B10C9C850C650AD9E925A9C5CA46EA5A06E9366A2AEA3A09E965F54529498179F5F94920A12774BCC294E058A17672416A402F91A66E63A0A469A3A0AB50AE402AEDB8D41B6C6354A7B47697AD397EC8C6B16ED4B7D286BE7B3EBF35E180D1407CA2FDA8B4B1C463F8B9A6CBBB62A194EE3B207DD9CD4877381743186BD087B8280EE52DA0700504B03042D000000080000002100549353AAFFFFFFFFFFFFFFFF10001400636F656666696369656E74732E6E707901001000940000000000000047000000000000009BEC17EA1B10C9C850C650AD9E925A9C5CA46EA5A06E9366A2AEA3A09E965F54529498179F5F94920A12774BCC294E058A17672416A402F91AA63A9A3A0AB50A14002E062C0000504B03042D0000000800000021003AB13566FFFFFFFFFFFFFFFF0A0014006973737565732E6E707901001000880000000000000045000000000000009BEC17EA1B10C9C850C650AD9E925A9C5CA46EA5A06E9369A1AEA3A09E965F54529498179F5F94920A12774BCC294E058A17672416A402F91A9A3A0AB50A14012E06280000504B03042D000000080000002100CDDB69FCFFFFFFFFFFFFFFFF0A001400747269616C732E6E707901001000800000000000000044000000000000009BEC17EA1B10C9C850C650AD9E925A9C5CA46EA5A06E9366A2AEA3A09E965F54529498179F5F94920A12774BCC294E058A17672416A402F91A063A9A3A0AB50A14002E00504B03042D000000080000002100F8AD0970FFFFFFFFFFFFFFFF08001400686974732E6E707901001000800000000000000044000000000000009BEC17EA1B10C9C850C650AD9E925A9C5CA46EA5A05E9364A8AEA3A09E965F54529498179F5F94920A12774BCC294E058A17672416A402F91A063A9A3A0AB50A14002E00504B01022D032D0000000800000021002FDAB3F458000000970000000A00000000000000000000008001000000006C6162656C732E6E7079504B01022D032D0000000800000021000342C3E8D7010000730400000900000000000000000000008001940000007465726D732E6E7079504B01022D032D00000008000000210085E8AEE54C000000900100000A00000000000000000000008001A60200007261726974792E6E7079504B01022D032D00000008000000210006405BBF4E0000008C0100000B000000000000000000000080012E030000736869667465642E6E7079504B01022D032D000000080000002100304A41188B000000980200000A00000000000000000000008001B90300007368696674732E6E7079504B01022D032D000000080000002100549353AA4700000094000000100000000000000000000000800180040000636F656666696369656E74732E6E7079504B01022D032D0000000800000021003AB1356645000000880000000A00000000000000000000008001090500006973737565732E6E7079504B01022D032D000000080000002100CDDB69FC44000000800000000A000000000000000000000080018A050000747269616C732E6E7079504B01022D032D000000080000002100F8AD0970440000008000000008000000000000000000000080010A060000686974732E6E7079504B05060000000009000900FC010000880600000000');
CREATE TABLE quotas (
	installation_id BIGINT NOT NULL,
	resource TEXT NOT NULL,
	remaining BIGINT NOT NULL,
	total BIGINT NOT NULL,
	reset_at DATETIME NOT NULL,
	PRIMARY KEY (installation_id, resource)
);
INSERT INTO "quotas" VALUES(3000000009,'core',4999,5000,'2027-01-02 11:08:54.000000');
INSERT INTO "quotas" VALUES(3000000009,'graphql',4999,5000,'2027-01-02 11:08:54.000000');
CREATE TABLE repositories (
	id INTEGER NOT NULL,
	name TEXT NOT NULL,
	folded_name TEXT NOT NULL,
	github_id BIGINT,
	installation_id BIGINT,
	private BOOLEAN NOT NULL,
	paused BOOLEAN NOT NULL,
	watch_from DATETIME,
	caught_up_at DATETIME,
	config TEXT,
	config_error TEXT,
	config_read_at DATETIME,
	labels_read_at DATETIME,
	label_map JSON NOT NULL,
	backfill_started_at DATETIME,
	backfill_since DATETIME,
	backfill_cursor TEXT,
	backfill_count BIGINT NOT NULL,
	backfill_total BIGINT NOT NULL,
	backfill_done BOOLEAN NOT NULL,
	examples BIGINT NOT NULL,
	corrections BIGINT NOT NULL, checked_under BIGINT,
	PRIMARY KEY (id),
	UNIQUE (folded_name),
	UNIQUE (github_id)
);
INSERT INTO "repositories" VALUES(1,'acme/llvm-project','acme/llvm-project',3000000000,3000000009,0,0,'2027-01-02 10:08:54.000000',NULL,'{"labels":{"never_apply":["bug"]}}',NULL,'2027-01-02 10:08:54.836993','2027-01-02 10:08:54.850899','{}','2027-01-02 10:08:54.850563',NULL,NULL,0,0,1,2,3,NULL);
CREATE TABLE reproducers (
	issue_id INTEGER NOT NULL,
	digest TEXT NOT NULL,
	content TEXT NOT NULL,
	PRIMARY KEY (issue_id, digest),
	FOREIGN KEY(issue_id) REFERENCES issue_contents (issue_id) ON DELETE CASCADE
);
INSERT INTO "reproducers" VALUES(1,'0001','{"stages": [{"tool": "mlir-opt", "arguments": ["--canonicalize", "case.mlir"], "environment": []}], "files": {"case.mlir": "func.func @foldLaneSelect(%a: !vector.value) {\n  vector.laneselect %a\n}\n"}}');
INSERT INTO "reproducers" VALUES(2,'0001','{"stages": [{"tool": "mlir-opt", "arguments": ["hash.mlir", "--convert-arith-to-spirv"], "environment": []}], "files": {"hash.mlir": "func.func @f(%a: i128) {\n  arith.addi %a, %a : i128\n  return\n}\n"}}');
INSERT INTO "reproducers" VALUES(3,'0001','{"stages": [{"tool": "mlir-opt", "arguments": ["--canonicalize", "case.mlir"], "environment": []}], "files": {"case.mlir": "func.func @foldLaneSelect(%a: !vector.value) {\n  vector.laneselect %a\n}\n"}}');
CREATE TABLE runs (
	id INTEGER NOT NULL,
	issue_id INTEGER NOT NULL,
	reproducer TEXT NOT NULL,
	candidate TEXT NOT NULL,
	build TEXT NOT NULL,
	output TEXT NOT NULL,
	request BIGINT NOT NULL,
	exit_code BIGINT NOT NULL,
	at DATETIME,
	doubt TEXT,
	savings JSON,
	PRIMARY KEY (id),
	FOREIGN KEY(build) REFERENCES builds ("key"),
	FOREIGN KEY(issue_id, reproducer) REFERENCES reproducers (issue_id, digest) ON DELETE CASCADE
);
INSERT INTO "runs" VALUES(1,1,'0001','','0001 19.1.7 False','',-1,1,NULL,'REJECTED',NULL);
INSERT INTO "runs" VALUES(2,2,'0001','','0001 19.1.7 False','hash.mlir:2:3: error: failed to legalize operation ''arith.addi'' that was explicitly marked illegal
  arith.addi %a, %a : i128
  ^
hash.mlir:2:3: note: see current operation: %0 = "arith.addi"(%arg0, %arg0) <{overflowFlags = #arith.overflow<none>}> : (i128, i128) -> i128
',-1,1,NULL,NULL,'[2, 1, 9, 4]');
INSERT INTO "runs" VALUES(3,3,'0001','','0001 19.1.7 False','',-1,1,NULL,'REJECTED',NULL);
CREATE TABLE sources (
	repository TEXT NOT NULL,
	seen_at DATETIME,
	PRIMARY KEY (repository)
);
INSERT INTO "sources" VALUES('acme/llvm-project','2027-01-04 16:37:04.972771');
CREATE TABLE tracker_labels (
	repository_id INTEGER NOT NULL,
	name TEXT NOT NULL,
	github_id BIGINT,
	deleted BOOLEAN NOT NULL,
	created_by_bot BOOLEAN NOT NULL,
	renamed_to TEXT, is_component BOOLEAN DEFAULT 0 NOT NULL,
	PRIMARY KEY (repository_id, name),
	FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
INSERT INTO "tracker_labels" VALUES(1,'bug',3000000007,0,0,NULL,0);
INSERT INTO "tracker_labels" VALUES(1,'crash',3000000001,0,0,NULL,0);
INSERT INTO "tracker_labels" VALUES(1,'good first issue',3000000008,0,0,NULL,0);
INSERT INTO "tracker_labels" VALUES(1,'mlir',3000000002,0,0,NULL,0);
INSERT INTO "tracker_labels" VALUES(1,'mlir:linalg',3000000005,0,0,NULL,1);
INSERT INTO "tracker_labels" VALUES(1,'mlir:memref',3000000006,0,0,NULL,1);
INSERT INTO "tracker_labels" VALUES(1,'mlir:tosa',3000000004,0,0,NULL,1);
INSERT INTO "tracker_labels" VALUES(1,'mlir:vector',3000000003,0,0,NULL,1);
CREATE TABLE write_shares (
	installation_id BIGINT NOT NULL,
	repository_id BIGINT NOT NULL,
	account TEXT NOT NULL,
	purpose TEXT NOT NULL,
	writes BIGINT NOT NULL,
	PRIMARY KEY (installation_id, repository_id, account, purpose)
);
INSERT INTO "write_shares" VALUES(3000000009,1,'reporter','news',2);
CREATE INDEX jobs_by_repository ON jobs (state, priority, repository, turn);
CREATE INDEX jobs_by_time ON jobs (state, run_at);
CREATE INDEX jobs_in_order ON jobs (state, priority, turn, id);
CREATE UNIQUE INDEX jobs_one_running_in_a_lane ON jobs (lane) WHERE state = 'running';
CREATE INDEX issues_by_likely_original ON issues (repository_id, likely_duplicate_of);
CREATE INDEX issues_by_reading_version ON issues (reading_version);
CREATE INDEX issues_by_signature ON issues (repository_id, signature, number);
CREATE INDEX issues_to_judge ON issues (repository_id, judged, is_open);
CREATE INDEX actions_by_issue ON actions (issue_id, at);
CREATE INDEX actions_by_kind ON actions (repository_id, kind, at);
CREATE INDEX commands_by_author ON commands (author, at);
CREATE INDEX stale_summaries ON issue_summaries (repository_id, stale, issue_id);
CREATE INDEX summaries_by_outcomes ON issue_summaries (repository_id, outcomes, labels);
CREATE INDEX summaries_by_signature ON issue_summaries (repository_id, signature, date_order, is_open, resolved, release);
CREATE INDEX summaries_by_placement ON issue_summaries (repository_id, placement, date_order, is_open, kind, signature);
CREATE INDEX summaries_by_state ON issue_summaries (repository_id, is_open, label_question, asks_duplicate, kind);
CREATE INDEX runs_by_issue ON runs (issue_id, reproducer);
CREATE INDEX issues_by_stuck_comment ON issues (repository_id, stuck_comment_id);
CREATE INDEX footprints_by_key ON footprints ("key");
COMMIT;
