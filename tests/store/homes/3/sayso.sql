PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    started REAL NOT NULL,
    face TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    budget_usd REAL,
    -- The process that last worked on the run, and since when: if it is gone, the run was interrupted.
    pid INTEGER NOT NULL,
    resumed REAL NOT NULL
);
INSERT INTO runs VALUES('e758363ab0f7',1799075396.097775936,'cli','files','done',NULL,29601,1799075396.1478533744);
INSERT INTO runs VALUES('f008cec49623',1799075396.6420602798,'cli','organize_files','done',NULL,29613,1799075396.6625554561);
INSERT INTO runs VALUES('a8f42bbfd9fc',1799075397.1428287029,'cli','files','denied',NULL,29622,1799075397.1538829803);
INSERT INTO runs VALUES('e65880d564de',1799075397.6805727481,'cli','files','waiting',NULL,29632,1799075397.7041585445);
INSERT INTO runs VALUES('7a3893dae4ff',1799075398.2025723457,'cli','timer','done',NULL,29642,1799075398.3239939212);
INSERT INTO runs VALUES('e538a3af868e',1799075398.9521062373,'cli','timer','done',NULL,29676,1799075399.0377764702);
INSERT INTO runs VALUES('3fe233a2f7c7',1799075399.5837831497,'cli','remember','done',NULL,29696,1799075399.7836718559);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs,
    time REAL NOT NULL,
    action TEXT NOT NULL,
    decision TEXT NOT NULL,
    detail TEXT NOT NULL,
    usd REAL
);
INSERT INTO events VALUES(1,'e758363ab0f7',1799075396.1153383254,'files','called','{"action": "write", "content": "second draft", "path": "~/Downloads/notes.txt"}',NULL);
INSERT INTO events VALUES(2,'e758363ab0f7',1799075396.1433098316,'files','allowed','By the user (cli). Replace /home/you/Downloads/notes.txt (12 characters).',NULL);
INSERT INTO events VALUES(3,'e758363ab0f7',1799075396.1478347777,'files','done','Wrote 1 file.',NULL);
INSERT INTO events VALUES(4,'f008cec49623',1799075396.648333311,'organize_files','called','{"path": "~/Downloads"}',NULL);
INSERT INTO events VALUES(5,'f008cec49623',1799075396.6616795062,'organize_files','allowed','By a standing approval. Sort 3 files in /home/you/Downloads into 2 folders.',NULL);
INSERT INTO events VALUES(6,'f008cec49623',1799075396.6625430583,'organize_files','done','Moved 3 items, made 2 folders.',NULL);
INSERT INTO events VALUES(7,'a8f42bbfd9fc',1799075397.145336151,'files','called','{"action": "read", "path": "~/Downloads/2026.tax"}',NULL);
INSERT INTO events VALUES(8,'a8f42bbfd9fc',1799075397.1538412571,'files','denied','/home/you/Downloads/2026.tax is protected: tools may neither read nor change it.',NULL);
INSERT INTO events VALUES(9,'e65880d564de',1799075397.6920650005,'files','called','{"action": "write", "content": "eggs", "path": "~/Downloads/list.txt"}',NULL);
INSERT INTO events VALUES(10,'e65880d564de',1799075397.7041385173,'files','waiting','Write /home/you/Downloads/list.txt (4 characters).',NULL);
INSERT INTO events VALUES(11,'7a3893dae4ff',1799075398.2387094498,'timer','called','{"label": "bread", "seconds": 3600}',NULL);
INSERT INTO events VALUES(12,'7a3893dae4ff',1799075398.3239512443,'timer','done','Okay, timer (bread) set for 1 hour.',NULL);
INSERT INTO events VALUES(13,'e538a3af868e',1799075398.9822053909,'timer','called','{"at": "07:30", "repeat": [1, 2, 3, 4, 5]}',NULL);
INSERT INTO events VALUES(14,'e538a3af868e',1799075399.0377402305,'timer','done','Okay, alarm set for 7:30 AM on weekdays.',NULL);
INSERT INTO events VALUES(15,'3fe233a2f7c7',1799075399.5937061309,'remember','called','',NULL);
INSERT INTO events VALUES(16,'3fe233a2f7c7',1799075399.7836468219,'remember','done','',NULL);
CREATE TABLE plans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs,
    tool TEXT NOT NULL,
    request TEXT NOT NULL,
    follow_up INTEGER NOT NULL,
    expires REAL NOT NULL,
    body TEXT NOT NULL
);
INSERT INTO plans VALUES(2,'e65880d564de','files','c373ea254e026809bade100c82796d4eb16ba3cba751a9e0f92943317e955031',0,1799161797.7039353847,'{"summary": "Write /home/you/Downloads/list.txt (4 characters).", "steps": [["write", "/home/you/Downloads/list.txt", "eggs", null]], "facts": {"path": "/home/you/Downloads/list.txt"}, "detail": "eggs", "remark": "", "on_conflict": "", "action": null, "folder": null, "harmless": false, "format": 1}');
CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs,
    kind TEXT NOT NULL,
    source BLOB NOT NULL,
    target BLOB NOT NULL,
    stamp TEXT NOT NULL,
    tried INTEGER NOT NULL DEFAULT 0
);
INSERT INTO journal VALUES(1,'e758363ab0f7','rename',X'2f686f6d652f796f752f446f776e6c6f6164732f6e6f7465732e747874',X'2f686f6d652f796f752f736179736f2f74726173682f323032372d30312d30342d6537353833363361623066372d3963343665372f312d6e6f7465732e747874','[8, 11, 1799075395522782158]',0);
INSERT INTO journal VALUES(2,'e758363ab0f7','create',X'2f686f6d652f796f752f736179736f2f74726173682f323032372d30312d30342d6537353833363361623066372d3963343665372f322d6e6f7465732e747874',X'2f686f6d652f796f752f446f776e6c6f6164732f6e6f7465732e747874','[16, 12, 1799075396147180685]',0);
INSERT INTO journal VALUES(3,'f008cec49623','folder',X'',X'2f686f6d652f796f752f446f776e6c6f6164732f446f63756d656e7473','[0, 0, 0]',0);
INSERT INTO journal VALUES(4,'f008cec49623','rename',X'2f686f6d652f796f752f446f776e6c6f6164732f6e6f7465732e747874',X'2f686f6d652f796f752f446f776e6c6f6164732f446f63756d656e74732f6e6f7465732e747874','[16, 12, 1799075396147180685]',0);
INSERT INTO journal VALUES(5,'f008cec49623','rename',X'2f686f6d652f796f752f446f776e6c6f6164732f7265706f72742e706466',X'2f686f6d652f796f752f446f776e6c6f6164732f446f63756d656e74732f7265706f72742e706466','[6, 6, 1799075395522782158]',0);
INSERT INTO journal VALUES(6,'f008cec49623','folder',X'',X'2f686f6d652f796f752f446f776e6c6f6164732f496d61676573','[0, 0, 0]',0);
INSERT INTO journal VALUES(7,'f008cec49623','rename',X'2f686f6d652f796f752f446f776e6c6f6164732fd184d0bed182d0be2e6a7067',X'2f686f6d652f796f752f446f776e6c6f6164732f496d616765732fd184d0bed182d0be2e6a7067','[7, 5, 1799075395522782158]',0);
CREATE TABLE trash (
    folder BLOB PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs,
    created REAL NOT NULL
);
INSERT INTO trash VALUES(X'2f686f6d652f796f752f736179736f2f74726173682f323032372d30312d30342d6537353833363361623066372d396334366537','e758363ab0f7',1799075396.1469938754);
CREATE TABLE memory_turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,  -- the id that users see; files from elsewhere may repeat one
    speaker TEXT NOT NULL,
    text TEXT NOT NULL,
    time TEXT NOT NULL,  -- ISO 8601, with the zone if one was given
    kind TEXT NOT NULL,
    meeting TEXT NOT NULL,
    at REAL NOT NULL,  -- the same time, in Unix seconds
    sitting INTEGER NOT NULL,  -- the id of the first turn of its conversation
    words BLOB NOT NULL  -- ids in memory_words, in order, as little-endian int32
);
INSERT INTO memory_turns VALUES(1,'7971691d69','user','My bicycle is green.','2027-01-04T15:09:59+00:00','fact','',1799075399.0,1,X'04000000030000000200000001000000');
INSERT INTO memory_turns VALUES(2,'t1','user','The spare key is under the flowerpot.','2026-12-01T10:00:00','turn','',1796119200.0,2,X'09000000080000000700000002000000060000000900000005000000');
CREATE TABLE memory_words (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stem TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL,  -- as it was first said
    turns INTEGER NOT NULL
);
INSERT INTO memory_words VALUES(1,'green','green',1);
INSERT INTO memory_words VALUES(2,'is','is',2);
INSERT INTO memory_words VALUES(3,'bicycl','bicycle',1);
INSERT INTO memory_words VALUES(4,'my','my',1);
INSERT INTO memory_words VALUES(5,'flowerpot','flowerpot',1);
INSERT INTO memory_words VALUES(6,'under','under',1);
INSERT INTO memory_words VALUES(7,'key','key',1);
INSERT INTO memory_words VALUES(8,'spare','spare',1);
INSERT INTO memory_words VALUES(9,'the','the',1);
CREATE TABLE memory_speakers (name TEXT PRIMARY KEY);
INSERT INTO memory_speakers VALUES('user');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','memory_text','memory_text',0,'CREATE VIRTUAL TABLE memory_text USING fts5 (words, content = '''', tokenize = ''ascii'')');
CREATE TABLE IF NOT EXISTS 'memory_text_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO memory_text_data VALUES(1,X'020b');
INSERT INTO memory_text_data VALUES(10,X'000000000102020002010101020101');
INSERT INTO memory_text_data VALUES(137438953473,X'0000001c02303101020501013201020401013301020301013401020204060606');
INSERT INTO memory_text_data VALUES(274877906945,X'0000002902303202020501013502020801013602020601013702020401013802020301013902040207040606060606');
CREATE TABLE IF NOT EXISTS 'memory_text_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO memory_text_idx VALUES(1,X'',2);
INSERT INTO memory_text_idx VALUES(2,X'',2);
CREATE TABLE IF NOT EXISTS 'memory_text_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
INSERT INTO memory_text_docsize VALUES(1,X'04');
INSERT INTO memory_text_docsize VALUES(2,X'07');
CREATE TABLE IF NOT EXISTS 'memory_text_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO memory_text_config VALUES('version',4);
CREATE TABLE memory_turns_vectors (
    id INTEGER PRIMARY KEY REFERENCES memory_turns ON DELETE CASCADE,
    vector BLOB NOT NULL
);
INSERT INTO memory_turns_vectors VALUES(1,X'7049ddf530022eeb1f26ecf25021fc0003b6eb04c4e65316f726e62e1be8fa45ccd3f528b711acbf3606451f4e2953fa51d52bbb10e231f8ed2ef6194abfcd2ce4ffedf1eeee2bc814fe2e012cbaa4f1261bfdde2f30261ff6213ee92dd5e91dd2d5233e3f030d3de812ec0f2e3537150cf1ec0ce3d71b3201fef8e924b7f122b0521b06f7f5e7bf40fdf345ecf35231d6dcbae4f1bcc0cf1ddef7fa05f715e30eebf8eccfdd121fbbcb1f2058fcd1599f59f10102cb91350bf60543f5fb14e5270ea71bc1cf12fd18292850cffae41a1b27c02d0eebff033001d3f727b4edbedbfa17353d0e151ced0a08f80721f90eec040ce0f9fa0510ad2cd00c1214a0cd1efbc317cda381efd8f4f16625de121039ce5256251869371f0eff1c195d104740c2e2f502e1c8720ad734f43d38bfceecb20da7feb6daed0e53fc63f225c8c62fc5aef1e80d139f06ed1ce4ffe42f07fbbfdd16c624160b2aecd33446e504cebb0cefd9af12f0d1fae8dc3bbe0b0dfff2e40bbfc9f4246cf7dae706d1151efb');
INSERT INTO memory_turns_vectors VALUES(2,X'f146e700511018fd0a000c5204fb0b10dd4007fe20d7d4d3d81ad72b00ca141ad648fcd3d8083e0bc8f1ec14051308f020ff2809b9fc0f141c140d492d1ba1ffcad0e6dfcad72b11e399311bbde3dc1f0639eb4dee4607f9e1ab2bacf9cf4c2306c3ac13d71919d9ff27c4f213f30401fa27b1dbb5fc0f09fb45fae5eef30e05e81bf7f50711f1f7c8083bfc9336dd160ff7f2f91ab8e1ec4e35ba550e1f1327def5fc11f3e0e7e0e7ff17ffe025e43247facf26e4f1a6f9ff3afff21626e3085247dbf554fb1117bf4cd7de042a02e804f10d2430e01c3ae5cf0deb02f0d0b2d7c91d23433607d6ee4dd24547c2fd1bcbf72229300efa0cfd14e9e5dd4411cec62502811dd1240f0def281bd3cff5f6482aeffb02ea131df3d571df1b381e191c311230cfceedf55800163f6101eed31fd7bae13fc028319ffd0727e61108a8e1e5f3eafad51a11f605f2f0ede60dde0a18efdc290925ace4e7ea6009f121181258cd2a1b1ce001e5b7d217ae123e0ecf371ada50cdd1130c1e09fbac111f40');
CREATE TABLE memory_words_vectors (
    id INTEGER PRIMARY KEY REFERENCES memory_words ON DELETE CASCADE,
    vector BLOB NOT NULL
);
INSERT INTO memory_words_vectors VALUES(1,X'2c020001240116e30d14f5e5f607ec11ebfafa03f4ed10f6f6fcf3fd11e2101bfc16ea1beefcfbf203ef200e121504e415f018e4efeb1dfe06f813161ae2e305e3f4fdf6f8fd1af8f9f0f4fa0f0cfcfd261def040d20f4f0120f15fe11e10c00fedb0f7ffa03fb0ef2fcf1fa12021302efffe905fbeb11150c0200f50acbf903ed1ffffb09faf3ef1104f504f4050f04fef1e5fa00f6ecf500eafffa1dee0e070903f9eee5fb121601fbfcfb19fdf31cf618f90d09e2fd08020d1802fef705ed0e03e10cecdf0312effc0c20fb15f310f216f80bf716f40f0eedee0f14deebdefaf5f01f0dfbfa020903152202f7f3fbeb17ff0efd000619d91ee3060bf601e3f909fff801dde32d0111012600f300140add1d0cfa1227fd0d12eb0df221102606fe010c0af5ef1dfc0401131202f9f7ece40ae213def4fb13230014f70c0ad807eed10505f40fde03f0f5f9f8ec1d02f0f1060eed04f3f8fc04eb06070305eedf0fed0ae8fbe707fd05ee0edf060719f80e16feee0dff11fbfcfce7ed040919');
INSERT INTO memory_words_vectors VALUES(2,X'12f70200faf20d030907faec03fcfff810f80bff120603f9fbf7fefd02f300030814fd0c09fbff03fdfe0b0b0910f5fdf8fa0afaf7020408040401020dfde60af6f002fef6000400040dfd000c0208ff0105fff501010107faf5f4fd150115fe07fe0e7fff07f1f102ff1003fcf8f3010d0300f3f807041407f8fcf80ad006fff51200fef409fb070900f800fe0e0206fef8fbfbf70cf9f9fcff04ff04f50507f80efa02fff5faf7040bffff0400f5fefd0402ff0afb0205fe11f6020cf7fc0706fefefc15030dfded01f5fc06f90d00f3fd01feec01fef80306faf4f30111e30200f012f0fa08f601e9f4faf70af205fefb000a0101fc12f513f0f2fd01fd02f309f9030bf2f60307fef91e0505f50d04f6fff60dff1001f2eff201fa01070b0405f8080a070bf6ed03f803f7f3fc0103010008faf2ff04feff00fcecfafcdffdfff0fd0af507ea0901f907f6f60210f608f70806fd00fffb02f6f10a03fd06f6fcfb0706050205110dfd03fe0dfa0700f2fc010302fe010c01ff070ffa0e05');
INSERT INTO memory_words_vectors VALUES(3,X'1049daf801071422eb1bfa07541a08e01cd40d1018f63c051e04fe23eee00016fde80f03f619fcef2925fc012504342613f7180c12db0e0ae437ebe12df9da1ff7f5e5f9e9f60ce72d00180401ebb9f5ec1020e319171815edf80e0422f1f714e2f8197f21050f20ed100e01112e0f0110f507f9fcf61828f3fbf8fb0fdafa13d02d1818e9f5e5e42c0bef1712012a0aefe2ddf5fee9dbfd051d0f12ed06fc03fd0a050fceead6ede8d60b2a2700f212ea15f00aff06c32001fecb09f808f516190ded02ede413e5101a07f7eeda110721efdff30ff420ec2908fdd8f90cf7e002240efb06f2fe02f4f3ecea1914f70e26d1fd0b03ceebfe062deff6ff16bfee0ddfd90bd4dec5bdf5d408131f11fd1003e63d3926004010efe50f231e00fe2307d9d606ddfdf51f0eec27f615f7c7f8ebd8fedadbdcddfdfb1dff11fb06d0d315dde9f8fc0d12e9fffc1f02002fd70f14fceee0050725071ddcd9da2fec02f406f9ffe3d22a06f0081be5061204efcf0dc1e4d308cf2734fbdbf336f31804fb');
INSERT INTO memory_words_vectors VALUES(4,X'060004000ff32b15080b00ee00f80bfc04f607f8f5f9f8f9ebf20905f1e7f5fc13050f04fcfe0bf706fb120c070c01fc04120cf5ee07170b02fdf609fbfedd07fbf7fdfcf40a0204fb1610f20b00f205f91809fd040107130cf404f310fa14fc05f4ff7ffa07ef02fc07f21107f6fcfa0c0603fbf3120a0000f702fcf7d20b06f60af305fd0bedf8fe0001f6f409f510f5f7fbfbfb18f1fbfff6fbeaf2fd0805f301f9f8fdf0021206f40301fb0df7fffcf7f3fc06f6e911ff08fb030dfafe01fef9fcf40b0f03feedf610f819fd000a010bf60b00fc07edf409e900020af4de0ffbfe10fcf6050e02f6ecede509fc07f8ecfa04f80dfb17fa15fb050808f6fafc09f704fff3f3eef7f70026000ef0fbfc07edf710f50fff07f003fe04ff0213f907fa1502fff10df7010a0115040d0304fefdf507ed080c05fa060eedfdfbd80b00f81017fb00f50b0febfbfb020202edf302fd110908eeff03ffee07020a03f102ec0305fe12ff0bfe1108ec060b04fe01fa030d0404fb0d03ef0b0f05ebfe');
INSERT INTO memory_words_vectors VALUES(5,X'0b16030e3a082adbe1110913f0201014f501ff201be9ff0aebf4f013ebd02337dc3013f2d90b5bfad9ebf929e704fd0df70c13dee8d613010ef8082f051bb308c6cff0fa0be92c1201eeec13e20afc14d5120b2beb0fe01514c818f0e8f5110f2abfff7fdd1b0beee7fad9e12c1bf6ecfe19cde3dbe71409053702e3f3c71607012a0d11fcf9f007fa0904dbc615f2020af7f01cf6f8c9e7db2de332f81f5110e91214d8bbcf06fae9fe14000b11ee0035d805382224250803120fe51908e2ea2f10d213180d2f34eaf409eb3b2f0de60ccdd4d917f81251f8e512f106dec4cfd0f7f50a111dfaea1627e7281de6d90f12062319ddf9e4fee514fcb8f81925c5e42818d3ffd21005e2d4122be708fb1c2406e9fef9d03ce1ebe40d03e6231c0ddf0ce24de700eb17151cfa183ee1f5e506f5eec614bdf405ef0224010cfc18b1f5fbdffe12ca2b1e07e9ec08050e30fafaf6faf90819f7b0db200eea0d0c211de735d01ef508f318feeaf412dc100d11df21030720e7ff15f2ff1bfbd022341d');
INSERT INTO memory_words_vectors VALUES(6,X'0608090604f9031101fcf90410f809faf80404f61df2f7ea0102f4fc06e3080410060405fcf8fe1cf30008fd18f7f7ee000819060206f70a02f2fd05040de30ef5ff0811f000efeefcfa1002fe0504e70e210204fb020d0b02ef04eefe0712f3fefbfd7fff0cfd06f8070c0304f2fbfe01fcf2edfcfaff13f3fcf809fce6fff9f5f609ece60900f8030d0701e80a0b09fefaf6f8fcf3f8f60affe6fbfef6060dfc10f60203fdecfefb0717fffefc040bfc12fa0cf0f7ed11f406f3fd05fbf0f3f50003000e04e6f9eb0ff6f80003070300f7030301fcfff81401edf8f9030de217fff2ffff040bf1f807f115fff8f5fbf40300140d180805ff25ff11f40df3fdff05fdfb0af4eeff00ff04130109e0010afceffe070309feeff1ff05fb090009fffdfef8fffb07fa0004020b0cedf1f4fcf5f614f807f910f1f6fe05f8fafbd3fffd04fe07f7f804080d10fff6f204f50b1a03010e07ee0804fdfd0507020505f712fa0e180af20dfafb02f90203060f16fe09f900fffef30701f817f8fbf613');
INSERT INTO memory_words_vectors VALUES(7,X'eaf9e7e9d004101017fbfc1b28e8e908eb2101eb15fbe3f7ec00ef1903f7f4ee081aee0905001207fbdfeefc121df111151ce81afd0800220131060910e2da0ae90603cbe30f0afa0feb1ee3cce7e126042601100c210bf1f7efeedd34e14d0206e9d07ff611fbdd1d10f3f2edfb0f1efb07eff6ec151913ecf7daf8f6e31719ebfa0afaef19e0e9dd100bf3de26ff011004f1eb1cf1120b28180e0a14f5ed15efd7ff0b26f5eefa17f9e902ef11eb1d18e1f60cefe4e7edf71efa0cedf31f062712f8e00df102ebdb28e2e702f7020001001b1c12e1f7e8f9eae913f00aecd9ede1f6221407f9f0f41614001ee40f00cb0f0a0d24e4fb23fc10e80efc0b0d13e501f1e814fcfb272c081815eaec120208090ff013eb0518fbdb2ce908fc0b2811fc050fe1f00eeb3b15120aed03fce111faf00114171916d810fdffe10df8c8f6fadb19fef9eb00fff30003e0eeecfcff0c0ee735fe22fcf4e6ef32140302ff16f9e016f0fa060023f8eb04c41d1e1af711e5f116f6090810f4040bf9fde20f');
INSERT INTO memory_words_vectors VALUES(8,X'011604f524f70e1c04f4f2040cf4ed04031201160be701f10201e6020fd515030307fbf6ec010110000ef606090e1bee0c04140c020b090b01e4e006fefde0f5fe120011e51002fcd6070f06121001f6ec15eaf0eb051125feea120316f70a07faecf17ffc09070bf40cff0bf0ff06010f0d0704e6070b000014120cf0d80408e30802f6f4f90e0bfc10160bee1bf1060f0515e91b03f4ec19f2ebf30eec060beef70302e3120104ff01fefefdf306fcdc1aebf2e806dbfdf608f5eef70ee70bff1df4f409f307f5ef00fef20e07fdfaf815090a07081500fb02f1f4fb0418d220f101160af5ffebf5f3d805f90aedf6ede500fcff0103160713df05e70602f30ef5fdc30f04051108e7f91005f2edce1afb03f514050a041df5210700f9f60305110b13ebf3f4020aeef01805ef0104fef00105f6000313fdfafc100011f4cff6fdf21301f9f105130e17f5f7fa01030cfeedf4121200efedf520ee07fc01fffc02070b1a0b0a1206120ff9fc07ede90d021904fefbfefdfe05e50f0fe9fb16');
INSERT INTO memory_words_vectors VALUES(9,X'0702fa0107fb040b0f0a07f902fbf8f7fdf90b000ff401faf8faf9fb08e801fc1e0f030911060cfe0101070ffd020100f8010ffcfc020204010101ff00ffd61cf6f0fff9f312fffcf9f706fb02fbfe020b130ffff70907fe04f4fbf515fc110009ff1e7ffe0afff9f7f5fefc06faf6fd0204f8f3f80b06ff04fbfff700dc02fbf806feedfb03f3000f04f8f7fb0a000a0100f2f8fc1dffff0301fc000006070af60f030502f5fffa060305040212fa01fd06f60004f600090202f9020ff5040d0d07fcf5fd01fa01e6fcf9f80bf80503fcfd0400f3fffc050005e9fd020a09db02f7f20afa05fbfd0a01f2f3f90bf8fa02fdfe0f08f2fc13fc11f6f203fb06fef503ee04fcf5f5ff0ff7f7140108f9fff9f60bfd05ee0e0cfee60dff02040106f4070416080700fbf3f50014fefafbedfefa08080604f8fbfe0202fffbf902d605fef40004f506fb0b08f90701020411edfefcfc0408fef40002f6e8080c05f6fbf9f207f9fd0801080d00160402f806fef8f304050800f90405fd0406f90a12');
CREATE TABLE memory_state (model TEXT NOT NULL, forgettings INTEGER NOT NULL);
INSERT INTO memory_state VALUES('sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',0);
CREATE TABLE timers (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('timer', 'alarm')),
    label TEXT,
    due REAL,            -- Unix time; NULL while paused
    paused_left REAL,    -- seconds
    length INTEGER,      -- the seconds that a timer was set for
    at TEXT,             -- an alarm's local time, HH:MM
    repeat TEXT NOT NULL -- an alarm's weekdays as digits, Monday being 1
) STRICT;
INSERT INTO timers VALUES(1,'timer','bread',1799078998.2416944503,NULL,3600,NULL,'');
INSERT INTO timers VALUES(2,'alarm',NULL,1799134200.0,NULL,NULL,'07:30','12345');
CREATE TABLE timer_rings (
    kind TEXT PRIMARY KEY,
    at REAL NOT NULL
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('plans',2);
INSERT INTO sqlite_sequence VALUES('journal',7);
INSERT INTO sqlite_sequence VALUES('memory_words',9);
INSERT INTO sqlite_sequence VALUES('memory_turns',2);
CREATE INDEX events_by_run ON events (run);
CREATE INDEX denials ON events (action, time) WHERE decision = 'denied';
CREATE INDEX journal_by_run ON journal (run);
CREATE INDEX memory_turns_by_name ON memory_turns (name, at);
CREATE INDEX memory_turns_by_time ON memory_turns (at);
PRAGMA writable_schema=OFF;
COMMIT;
PRAGMA user_version = 3;
