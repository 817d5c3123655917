package flow

import (
	"strings"
	"sync"
)

// An effect is what a library call does. A new API is a word in one of the rows below.
type effect uint8

const (
	_ effect = iota
	doImport
	doGetAttr
	doSame    // returns its first argument
	doEncode  // returns its arguments in another form
	doMeasure // returns nothing of its arguments
	doSerialise
	doParse
	doDict
	doJoinPath
	doDirname
	doHome
	doTemp
	doFolder
	doCwd
	doGetenv
	doSetenv
	doIdentity
	doPassword
	doStore
	doClipboard
	doBrowser
	doDotenv
	doOpen
	doRead
	doList
	doWrite
	doAppend
	doDump
	doCopy
	doDelete
	doArchive
	doExtract
	doChmod
	doRegistry
	doPrint
	doShell
	doSpawn
	doEval
	doEvalFile
	doDuplicate
	doRequest
	doDownload
	doClient
	doSocket
	doResolve
	doBase64
	doBase32
	doBase85
	doHex
	doInflate
	doBzip2
	doDecrypt
	doCodec
	doCodes
	doReverse
)

// libraryCalls goes by the whole lower-case name, after imports are resolved.
var libraryCalls = rows(map[effect]string{
	doImport:  `require import __import__ importlib.import_module module.require process.mainmodule.require module.createrequire() process.getbuiltinmodule`,
	doGetAttr: `getattr reflect.get`,
	doSame: `vars str string list tuple set sorted iter next array.from promise.resolve promise.all os.fspath os.path.expanduser os.path.expandvars os.path.abspath
		os.path.realpath os.path.normpath path.normalize fs.realpathsync url.fileurltopath url.pathtofileurl textwrap.dedent shlex.quote shlex.split compile io.bytesio io.stringio
		util.promisify object.freeze copy.deepcopy structuredclone string.raw string.template [string] [uri] [byte[]] [scriptblock].create
		[text.encoding].utf8.getstring [text.encoding].ascii.getstring [text.encoding].utf8.getbytes [environment].expandenvironmentvariables
		textdecoder().decode textencoder().encode decodeuricomponent unescape urllib.parse.unquote asyncio.run contextlib.closing staticmethod`,
	doEncode: `base64.b64encode base64.urlsafe_b64encode base64.b32encode base64.b16encode base64.b85encode binascii.hexlify btoa encodeuricomponent encodeuri repr
		urllib.parse.quote urllib.parse.quote_plus urllib.parse.urlencode querystring.stringify urlsearchparams zlib.compress gzip.compress zlib.gzipsync codecs.encode
		pickle.dumps blob [convert].tobase64string [uri].escapedatastring object.entries object.values object.keys object.fromentries enumerate zip filter`,
	doMeasure: `len bool int float isinstance hasattr type any all id hash boolean number parseint parsefloat array.isarray os.path.exists os.path.isfile os.path.isdir
		os.path.getsize os.path.basename path.basename os.stat os.access`,
	doSerialise: `json.dumps json.stringify yaml.dump yaml.safe_dump yaml.stringify toml.dumps tomli_w.dumps toml.stringify plistlib.dumps`,
	doParse:     `json.loads json.load json.parse yaml.safe_load yaml.parse tomllib.load tomllib.loads toml.load toml.loads`,
	doDict:      `dict object.assign`,
	doJoinPath:  `os.path.join path.join path.resolve path.posix.join pathlib.path pathlib.purepath pathlib.posixpath path [io.path].combine urllib.parse.urljoin`,
	doDirname:   `os.path.dirname path.dirname`,
	doHome:      `pathlib.path.home path.home os.homedir`,
	doTemp:      `tempfile.mkstemp tempfile.mktemp tempfile.mkdtemp tempfile.namedtemporaryfile tempfile.temporarydirectory tempfile.gettempdir os.tmpdir fs.mkdtempsync fs.mkdtemp [io.path].gettempfilename [io.path].gettemppath`,
	doFolder:    `[environment].getfolderpath`,
	doCwd:       `os.getcwd process.cwd pathlib.path.cwd path.cwd`,
	doGetenv:    `os.getenv [environment].getenvironmentvariable [environment].getenvironmentvariables`,
	doSetenv:    `os.putenv [environment].setenvironmentvariable`,
	doIdentity:  `socket.gethostname socket.getfqdn platform.node platform.uname os.uname os.hostname os.userinfo os.getlogin getpass.getuser uuid.getnode os.networkinterfaces [net.dns].gethostname`,
	doPassword:  `getpass.getpass tkinter.simpledialog.askstring`,
	doStore:     `keytar.findcredentials secretstorage.get_default_collection secretstorage.get_all_collections win32cred.credenumerate`,
	doClipboard: `pyperclip.paste clipboardy.readsync clipboardy.read pynput.keyboard.listener keyboard.record keyboard.on_press keyboard.hook pil.imagegrab.grab mss.mss().grab pyautogui.screenshot`,
	doBrowser:   `browser_cookie3.load browser_cookie3.chrome browser_cookie3.firefox browser_cookie3.edge browser_cookie3.brave browser_cookie3.safari rookiepy.load rookiepy.chrome`,
	doDotenv:    `dotenv.dotenv_values`,
	doOpen:      `gzip.open open io.open io.fileio codecs.open os.open os.fdopen aiofiles.open fs.open fs.opensync fs.createwritestream bun.file`,
	doRead:      `fileinput.input linecache.getlines sqlite3.connect better-sqlite3 sqlite3.database sqlite.databasesync [io.file].readalltext [io.file].readallbytes [io.file].readalllines`,
	doList:      `os.listdir os.scandir os.walk glob.glob glob.iglob glob glob.sync glob.globsync fast-glob fast-glob.sync fs.readdir fs.readdirsync fs.globsync fs.glob`,
	doWrite:     `bun.write os.write [io.file].writealltext [io.file].writeallbytes`,
	doAppend:    `[io.file].appendalltext`,
	doDump:      `json.dump yaml.dump_all toml.dump tomli_w.dump plistlib.dump pickle.dump shutil.copyfileobj`,
	doCopy:      `shutil.copy shutil.copy2 shutil.copyfile shutil.copytree shutil.move os.rename os.replace os.symlink fs.copyfile fs.copyfilesync fs.cp fs.cpsync fs.rename fs.renamesync fs.symlinksync fs-extra.copy fs-extra.copysync`,
	doDelete:    `shutil.rmtree os.remove os.unlink os.truncate fs.rm fs.rmsync fs.rmdirsync fs.rmdir fs.unlink fs.unlinksync fs.truncatesync rimraf rimraf.sync rimraf.rimrafsync fs-extra.removesync fs-extra.remove fs-extra.emptydirsync deno.remove [io.directory].delete`,
	doArchive:   `zipfile.zipfile tarfile.open shutil.make_archive adm-zip archiver`,
	doExtract:   `shutil.unpack_archive`,
	doChmod:     `os.chmod fs.chmod fs.chmodsync`,
	doRegistry:  `winreg.openkey winreg.createkey winreg.openkeyex winreg.createkeyex`,
	doPrint:     `print pprint.pprint console.log console.info sys.stdout.write process.stdout.write click.echo`,
	doShell: `os.system os.popen posix.system subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell child_process.exec child_process.execsync execsync
		shelljs.exec execa.execacommand execa.execacommandsync bun.$ zx.$ execa.$ pexpect.run pexpect.spawn`,
	doSpawn: `subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.popen asyncio.create_subprocess_exec pty.spawn os.startfile
		os.execv os.execvp os.execve os.execvpe os.execl os.execlp os.posix_spawn os.posix_spawnp child_process.spawn child_process.spawnsync child_process.execfile child_process.execfilesync
		child_process.fork spawnsync execfilesync execa execa.execa execa.execasync cross-spawn bun.spawn bun.spawnsync deno.command node-pty.spawn [diagnostics.process].start`,
	doEval: `eval exec function vm.runinnewcontext vm.runinthiscontext vm.runincontext vm.script vm.compilefunction module._compile
		pickle.loads pickle.load marshal.loads marshal.load dill.loads types.functiontype timeit.timeit cprofile.run profile.run pdb.run code.interactiveinterpreter().runsource code.interactiveconsole().push code.interactiveconsole().runsource [reflection.assembly].load`,
	doEvalFile:  `runpy.run_path execfile importlib.util.spec_from_file_location importlib.machinery.sourcefileloader ctypes.cdll ctypes.cdll.loadlibrary worker_threads.worker`,
	doDuplicate: `os.dup2`,
	doRequest: `fetch node-fetch cross-fetch axios got ky needle request undici.fetch undici.request urlopen urllib.request.urlopen urllib.urlopen urllib2.urlopen
		http.get https.get http.request https.request navigator.sendbeacon webbrowser.open`,
	doDownload: `urllib.request.urlretrieve urlretrieve wget.download`,
	doClient: `urllib.request.request urllib2.request urllib.request.build_opener requests.session requests.request httpx.client httpx.asyncclient aiohttp.clientsession urllib3.poolmanager
		http.client.httpconnection http.client.httpsconnection axios.create xmlhttprequest http2.connect smtplib.smtp smtplib.smtp_ssl ftplib.ftp ftplib.ftp_tls
		nodemailer.createtransport paramiko.sshclient paramiko.transport xmlrpc.client.serverproxy pycurl.curl [msxml2.xmlhttp].new [microsoft.xmlhttp].new [msxml2.serverxmlhttp].new [net.webclient].new [net.http.httpclient].new [net.webrequest].create`,
	doSocket: `socket.socket socket.create_connection asyncio.open_connection telnetlib.telnet net.connect net.createconnection net.socket tls.connect dgram.createsocket
		websocket eventsource ws ws.websocket websocket.create_connection websocket.websocketapp websockets.connect socket.io-client socket.io-client.io deno.connect
		net.createserver [net.sockets.tcpclient].new [net.sockets.udpclient].new`,
	doResolve: `socket.gethostbyname socket.gethostbyname_ex socket.getaddrinfo dns.resolver.resolve dns.resolver.query dns.lookup dns.resolve dns.resolve4 dns.resolvetxt
		[net.dns].gethostaddresses [net.dns].gethostentry`,
	doBase64:  `base64.b64decode base64.urlsafe_b64decode base64.standard_b64decode base64.decodebytes binascii.a2b_base64 atob [convert].frombase64string`,
	doBase32:  `base64.b32decode`,
	doBase85:  `base64.b85decode base64.a85decode`,
	doHex:     `bytes.fromhex bytearray.fromhex binascii.unhexlify binascii.a2b_hex base64.b16decode`,
	doInflate: `zlib.decompress gzip.decompress zlib.inflatesync zlib.gunzipsync zlib.unzipsync zlib.inflaterawsync`,
	doBzip2:   `bz2.decompress`,
	doDecrypt: `lzma.decompress lzma.open zlib.brotlidecompresssync crypto.createdecipheriv crypto.createdecipher`,
	doCodec:   `buffer.from buffer buffer.buffer.from codecs.decode bytes bytearray [text.encoding].unicode.getstring`,
	doCodes:   `chr string.fromcharcode string.fromcodepoint [char] [char[]]`,
	doReverse: `reversed`,
})

// methodCalls goes by the last name alone, for methods whose names leave no doubt.
var methodCalls = rows(map[effect]string{
	doRead:     `readfile readfilesync readtextfile readtextfilesync createreadstream readjson readjsonsync read_text read_bytes`,
	doWrite:    `writefile writefilesync writetextfile writetextfilesync outputfile outputfilesync writejson writejsonsync write_text write_bytes`,
	doAppend:   `appendfile appendfilesync`,
	doList:     `glob rglob iterdir`,
	doDelete:   `unlink rmtree`,
	doChmod:    `chmod`,
	doExtract:  `extractall`,
	doDecrypt:  `decrypt`,
	doDownload: `downloadfile`,
	doMeasure: `fullmatch exists existssync is_file is_dir isfile isdirectory stat statsync lstatsync startswith endswith includes contains test has indexof some every
		hexdigest digest sign count isdigit raise_for_status close`,
})

// httpLibraries are the modules whose every verb makes a request.
var httpLibraries = set("requests httpx aiohttp urllib3 niquests curl_cffi axios got ky superagent needle request undici")

// requestVerbs send their arguments when they are called on a client or with a URL.
var requestVerbs = set(`get post put patch delete head request stream fetch open urlopen send sendall sendto write end emit upload download connect ws_connect
	sendmail send_message storbinary storlines putfo field attach query set setopt perform push writeline publish lpush rpush insert_one insertone
	downloadstring downloaddata uploadstring uploaddata uploadfile uploadvalues getstringasync getbytearrayasync getstreamasync getasync postasync openread`)

// rows turns a table of names by meaning into a look-up, which is built when first used.
func rows[T comparable](table map[T]string) func() map[string]T {
	return sync.OnceValue(func() map[string]T {
		byName := make(map[string]T, 512)
		for what, names := range table {
			for name := range strings.FieldsSeq(names) {
				byName[name] = what
			}
		}
		return byName
	})
}
