package remotetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// FTP starts vsftpd in clear text.
func FTP(t testing.TB, dir string) Host { return startVsftpd(t, dir, remote.FTP, "") }

// FTPS starts a vsftpd that demands TLS, with a certificate that it signed itself.
func FTPS(t testing.TB, dir string) Host {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.ParseIP(loopback)}}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))(t)
	file := writeFile(t, t.TempDir(), "pem", "%s%s", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))(t)}))
	host := startVsftpd(t, dir, remote.FTPS, "ssl_enable=YES\nallow_anon_ssl=YES\nforce_anon_logins_ssl=YES\nforce_anon_data_ssl=YES\n"+
		"ssl_ciphers=HIGH\nrsa_cert_file="+pathForDaemon(file)+"\n")
	sum := sha256.Sum256(certificate)
	host.HostKey = "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
	return host
}

// startVsftpd gives the anonymous user a password and the right to write, since any other would need an account on this machine.
func startVsftpd(t testing.TB, dir, scheme, rules string) Host {
	vsftpd, own, port := program(t, "vsftpd", "vsftpd"), t.TempDir(), freePort(t)
	address := remote.Address{Scheme: scheme, User: "ftp", Host: loopback, Port: port, Dir: pathForDaemon(dir)}
	config := writeFile(t, own, "config", "listen=YES\nlisten_address=%s\nlisten_port=%s\nanon_root=%s\n"+
		"anonymous_enable=YES\nsecure_email_list_enable=YES\nemail_password_file=%s\ndelay_failed_login=0\n"+
		"write_enable=YES\nanon_upload_enable=YES\nanon_mkdir_write_enable=YES\nanon_other_write_enable=YES\nanon_world_readable_only=NO\nanon_umask=022\n"+
		"run_as_launching_user=YES\nseccomp_sandbox=NO\nisolate=NO\nisolate_network=NO\n%s",
		loopback, port, address.Dir, pathForDaemon(writeFile(t, own, "passwords", "%s\n", Password)), rules)
	serve(t, own, port, vsftpd, pathForDaemon(config))
	return Host{address, remote.Credentials{Password: Password}}
}
