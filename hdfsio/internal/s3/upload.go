package s3

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"
	"golang.org/x/sync/errgroup"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

const (
	// abortTime is how long starting and aborting an upload go on after Ctrl-C. One that is left behind costs money.
	abortTime = 5 * time.Second
	// copyPartSize keeps the server's silence during a copy short of the timeout.
	copyPartSize = 128 << 20
	// markHeader holds a random text by which a writer knows its own object.
	markHeader = "X-Amz-Meta-Howdah-Write"
)

// putOptions describe a new object.
func (f *FS) putOptions() minio.PutObjectOptions {
	options := minio.PutObjectOptions{
		StorageClass: f.StorageClass, UserMetadata: map[string]string{markHeader: rand.Text()},
		DisableContentSha256: true, // the signature covers the body's MD5
	}
	if f.ACL != "" {
		options.UserMetadata["X-Amz-Acl"] = f.ACL
	}
	switch f.Encryption {
	case sseS3:
		options.ServerSideEncryption = encrypt.NewSSE()
	case sseKMS:
		options.ServerSideEncryption, _ = encrypt.NewSSEKMS(f.KMSKey, nil) // only a context can fail it
	}
	return options
}

func checksum(body *io.SectionReader) (string, error) {
	hash := md5.New()
	_, err := io.Copy(hash, io.NewSectionReader(body, 0, body.Size()))
	return base64.StdEncoding.EncodeToString(hash.Sum(nil)), err
}

// put writes an object with one request.
func (f *FS) put(ctx context.Context, key string, body *io.SectionReader, options minio.PutObjectOptions) (etag string, err error) {
	c, err := f.connect()
	if err != nil {
		return "", err
	}
	sum, err := checksum(body)
	if err != nil {
		return "", err
	}
	object, err := c.PutObject(ctx, f.bucket, key, body, body.Size(), sum, "", options)
	if err != nil {
		return f.settle(ctx, key, options, err)
	}
	return object.ETag, nil
}

// settle looks whether a write that failed has happened all the same. When an answer is lost, the repeated request
// finds the object in its way, or the upload gone.
func (f *FS) settle(ctx context.Context, key string, options minio.PutObjectOptions, failure error) (etag string, err error) {
	if object, err := f.head(ctx, key); err == nil && object.Metadata.Get(markHeader) == options.UserMetadata[markHeader] {
		return object.ETag, nil
	}
	if status(failure) == http.StatusPreconditionFailed || minio.ToErrorResponse(failure).Code == "ConditionalRequestConflict" {
		return "", syscall.EEXIST
	}
	return "", failure
}

// unlessTaken makes a write fail if there is an object in its place.
func (f *FS) unlessTaken(options *minio.PutObjectOptions) {
	if f.Conditional {
		options.SetMatchETagExcept("*")
	}
}

// upload is a multipart upload.
type upload struct {
	fs      *FS
	client  client
	name    string
	options minio.PutObjectOptions

	mu    sync.Mutex
	id    string // empty once it has ended
	parts map[int]minio.CompletePart
}

func (f *FS) startUpload(ctx context.Context, name string, options minio.PutObjectOptions) (_ *upload, err error) {
	u := &upload{fs: f, name: name, options: options, parts: map[int]minio.CompletePart{}}
	if u.client, err = f.connect(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := interrupt.Outliving(ctx, abortTime) // without the answer, the upload could not be aborted
	defer cancel()
	if u.id, err = u.client.NewMultipartUpload(ctx, f.bucket, keyOf(name), options); err != nil {
		return nil, err
	}
	return u, nil
}

func (u *upload) currentID() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.id
}

func (u *upload) add(number int, etag string) error {
	if etag == "" { // S3 reports a failure late in a copy under the status 200, and the library takes that for success
		return fmt.Errorf("%s did not confirm part %d", u.fs.Endpoint, number)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.parts[number] = minio.CompletePart{PartNumber: number, ETag: etag}
	return nil
}

func (u *upload) send(ctx context.Context, number int, body *io.SectionReader) error {
	sum, err := checksum(body)
	if err != nil {
		return err
	}
	part, err := u.client.PutObjectPart(ctx, u.fs.bucket, keyOf(u.name), u.currentID(), number, body, body.Size(),
		minio.PutObjectPartOptions{Md5Base64: sum, DisableContentSha256: true})
	if err != nil {
		return err
	}
	return u.add(number, part.ETag)
}

// Complete implements vfs.Upload.
func (u *upload) Complete(ctx context.Context, replace bool) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	parts := slices.SortedFunc(maps.Values(u.parts), func(a, b minio.CompletePart) int { return a.PartNumber - b.PartNumber })
	var options minio.PutObjectOptions
	if !replace {
		u.fs.unlessTaken(&options)
	}
	_, err := u.client.CompleteMultipartUpload(ctx, u.fs.bucket, keyOf(u.name), u.id, parts, options)
	if err != nil {
		_, err = u.fs.settle(ctx, keyOf(u.name), u.options, err)
	}
	if err == nil {
		u.id = ""
	}
	return u.fs.fail("write", u.name, err)
}

// Abort implements vfs.Upload. It goes on for a while after ctx is done.
func (u *upload) Abort(ctx context.Context) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.id == "" {
		return nil
	}
	ctx, cancel := interrupt.Outliving(ctx, abortTime)
	defer cancel()
	err := u.client.AbortMultipartUpload(ctx, u.fs.bucket, keyOf(u.name), u.id)
	if u.id = ""; minio.ToErrorResponse(err).Code == minio.NoSuchUpload {
		return nil
	}
	return u.fs.fail("abort the upload of", u.name, err)
}

// UploadCopy implements vfs.ObjectStore. The bytes stay within the server.
func (f *FS) UploadCopy(ctx context.Context, from, to string) (vfs.Upload, error) {
	source, err := f.head(ctx, keyOf(from))
	if err != nil {
		return nil, f.fail("copy", from, err)
	}
	options := f.putOptions()
	options.ContentType, options.ContentEncoding = source.ContentType, source.ContentEncoding
	for name, value := range source.UserMetadata {
		if name = "X-Amz-Meta-" + name; name != markHeader {
			options.UserMetadata[name] = value
		}
	}
	u, err := f.startUpload(ctx, to, options)
	if err != nil {
		return nil, f.fail("create", to, err)
	}
	if err := u.copy(ctx, source); err != nil {
		return nil, errors.Join(f.fail("copy", from, err), u.Abort(ctx))
	}
	return u, nil
}

func (u *upload) copy(ctx context.Context, source minio.ObjectInfo) error {
	if source.Size == 0 {
		return u.send(ctx, 1, text(""))
	}
	size := max(copyPartSize, source.Size/maxParts+1)
	group, partsCtx := errgroup.WithContext(ctx)
	group.SetLimit(int(u.fs.ActiveParts))
	for start := int64(0); start < source.Size; start += size {
		group.Go(func() error {
			number, length := int(start/size)+1, min(size, source.Size-start)
			if length == source.Size {
				length = -1 // S3 takes no range of a small object
			}
			part, err := u.client.CopyObjectPart(partsCtx, u.fs.bucket, source.Key, u.fs.bucket, keyOf(u.name), u.currentID(), number, start, length, nil)
			if err != nil {
				return err
			}
			return u.add(number, part.ETag)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// A condition on each request would say the same, but some servers fail it for any object that came in parts.
	now, err := u.fs.head(ctx, source.Key)
	if err == nil && now.ETag != source.ETag {
		return vfs.ErrChanged
	}
	return err
}
